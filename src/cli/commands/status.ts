import { type Command, InvalidArgumentError, Option } from "commander";
import type { TaskLedger } from "../../dashboard/board.ts";
import type { Source } from "../status/source.ts";

const ENDED_TASKS_LISTED = 5;

const ABOUT = `
The store is the one that DATABASE_URL names, in the environment or in .env (./slicewise.db).
It is only read, whether or not the server is running, and GitHub is not asked.

Examples:
  slicewise status
  slicewise status owner/name#12
  slicewise status 12 --dot | dot -Tsvg > graph.svg
  slicewise status 12 --ledger > ledger.jsonl`;

interface TaskReference {
  readonly number: number;
  readonly repository: string | undefined;
}

interface StatusOptions {
  readonly all?: boolean;
  readonly json?: boolean;
  readonly dot?: boolean;
  readonly ledger?: boolean;
}

export function addStatusCommand(program: Command): void {
  program
    .command("status")
    .description("show tasks and held pull requests, who they wait for, and their cost")
    .argument("[task]", "one task in detail: 12, owner/name#12, or its issue's URL", readReference)
    .option("--all", `list every ended task and held pull request, not only ${ENDED_TASKS_LISTED} of each`)
    .option("--json", "print JSON")
    .addOption(
      new Option("--dot", "print the task's slice graph, for Graphviz").conflicts(["json", "ledger"]),
    )
    .addOption(new Option("--ledger", "print the task's ledger, as JSON Lines").conflicts("json"))
    .addHelpText("after", ABOUT)
    .action(run);
}

function readReference(text: string): TaskReference {
  const [, repository, digits] =
    /^(?:([\w.-]+\/[\w.-]+)#|#)?([1-9]\d{0,8})$/.exec(text) ??
    /^https?:\/\/[^/]+\/([\w.-]+\/[\w.-]+)\/issues\/([1-9]\d{0,8})(?:[/?#].*)?$/.exec(text) ??
    [];
  if (!digits) throw new InvalidArgumentError("Name a task by its issue: 12, owner/name#12, or its URL.");
  return { number: Number(digits), repository };
}

async function run(task: TaskReference | undefined, options: StatusOptions, command: Command): Promise<void> {
  if (!task && (options.dot || options.ledger)) {
    const flag = options.dot ? "--dot" : "--ledger";
    command.error(`Name the task too: slicewise status 12 ${flag}`, { exitCode: 2 });
  }
  const { readDatabaseUrl } = await import("../support/variables.ts");
  const { readTasks } = await import("../status/source.ts");
  const output = await readTasks(readDatabaseUrl(process.env, process.cwd()), async (source) =>
    task ? showTask(await findTask(source, task), options) : showOverview(source, options),
  );
  process.stdout.write(`${output}\n`);
}

async function showOverview(source: Source, { all, json }: StatusOptions): Promise<string> {
  const now = Date.now();
  const overview = await source.overview({ skip: 0, take: all ? Infinity : ENDED_TASKS_LISTED }, now);
  if (json) return (await import("../status/exports.ts")).toJson(overview);
  return (await import("../status/text.ts")).overviewText(overview, now);
}

async function findTask(source: Source, { number, repository }: TaskReference): Promise<TaskLedger> {
  const found = await source.find(number, repository);
  const [only] = found;
  if (!only)
    throw new Error(`${repository ?? ""}#${number} is not a task. \`slicewise status --all\` lists them.`);
  if (found.length === 1) return only;
  const names = found.map((task) => `${task.repository}#${task.number}`);
  throw new Error(`Several repositories have a task #${number}. Name one: ${names.join(", ")}`);
}

async function showTask(task: TaskLedger, { json, dot, ledger }: StatusOptions): Promise<string> {
  const { toDot, toJson } = await import("../status/exports.ts");
  if (ledger) return task.entries.map(toJson).join("\n");
  const view = (await import("../../core/view/task.ts")).viewTask(task, task.entries);
  if (dot) return toDot(view);
  return json ? toJson(view) : (await import("../status/text.ts")).taskText(view, Date.now());
}
