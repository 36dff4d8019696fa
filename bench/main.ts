import { availableParallelism, cpus, loadavg } from "node:os";
import { Argument, Command } from "commander";
import { type Figure, ratioOf, secondsFor, verdictOf } from "./rig/figures.ts";
import { acks } from "./rows/acks.ts";
import { backlog } from "./rows/backlog.ts";
import { burst } from "./rows/burst.ts";
import { comments } from "./rows/comments.ts";
import { echo } from "./rows/echo.ts";
import { init } from "./rows/init.ts";
import { latency } from "./rows/latency.ts";
import { ledger } from "./rows/ledger.ts";
import { load } from "./rows/load.ts";
import { network } from "./rows/network.ts";
import { plan } from "./rows/plan.ts";
import { everydayWork } from "./rows/process.ts";
import { rejudge } from "./rows/rejudge.ts";
import { slice } from "./rows/slice.ts";
import { sweep } from "./rows/sweep.ts";

/** `comments` runs first: it is timed in this process, and would later pay for collecting the other rows' garbage. */
const ROWS = {
  comments,
  acks,
  echo,
  rejudge,
  burst,
  latency,
  slice,
  process: everydayWork,
  plan,
  sweep,
  backlog,
  ledger,
  load,
  init,
  network,
};
type Row = keyof typeof ROWS;

const program = new Command("npm run bench --")
  .description(
    "Measures Slicewise beside its baselines, and exits with 1 on a new miss or a known one that has grown.",
  )
  .addArgument(new Argument("[rows...]", "by default, all").choices(Object.keys(ROWS)))
  .option("--json", "print the figures as JSON")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();

const machine = `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)} at the start`;
const figures: (Figure & { readonly row: Row })[] = [];
for (const row of (program.args.length > 0 ? program.args : Object.keys(ROWS)) as Row[]) {
  const seconds = await secondsFor(async () => {
    for (const figure of await ROWS[row]()) figures.push({ row, ...figure });
  });
  console.error(`${row} took ${Math.round(seconds)} s`);
}

console.log(program.opts().json ? JSON.stringify({ machine, figures }, null, 2) : table());
if (figures.some((figure) => verdictOf(figure).isRegression)) process.exitCode = 1;

function table(): string {
  const lines = figures.map((figure) => {
    const { row, measure, value, unit, counts, baseline, target } = figure;
    const ratio = ratioOf(figure);
    const amounts = Object.entries({ [unit]: value, ...counts });
    return [
      `\`${row}\``,
      measure,
      amounts.map(([name, amount]) => `${rounded(amount)} ${name}`).join(", "),
      baseline ? `${rounded(baseline.value)}, ${baseline.of}` : "",
      ratio === undefined ? "" : `${ratio.toFixed(2)}×`,
      target?.text ?? "",
      verdictOf(figure).text,
    ];
  });
  const head = ["Row", "Measure", "Result", "Baseline", "Ratio", "Target", "Verdict"];
  const rows = [head, head.map(() => "---"), ...lines].map((cells) => `| ${cells.join(" | ")} |`);
  return `\n${machine}.\n\n${rows.join("\n")}`;
}

function rounded(value: number): string {
  return value.toLocaleString("en-US", { maximumFractionDigits: value >= 100 ? 0 : value >= 10 ? 1 : 2 });
}
