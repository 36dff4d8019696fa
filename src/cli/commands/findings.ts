import { type Command, Option } from "commander";
import type { Config } from "../../core/config/schema.ts";
import { isBotLogin, sameBot } from "../../core/dialects/bots.ts";
import { readComment, type Reading, type ReadingOptions } from "../../core/dialects/read-comment.ts";
import { COMMENT_KINDS, type CommentKind, type Notice } from "../../core/dialects/reading.ts";
import { head, oneLine } from "../../core/markdown/write/disarm.ts";

/** GitHub allows this many characters in a comment. */
const LONGEST_COMMENT = 65_536;

const NOTICES: Record<Notice, string> = {
  quota: "This is a bot's notice that it has hit a limit. It is not a review.",
  skipped: "This is a bot's notice that it did not review. It is not a review.",
  status: "This is a bot's notice of its progress. It is not a review.",
};

async function readBody(input: AsyncIterable<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  const tooLong = new Error(
    "The comment is longer than 65,536 characters, the most that GitHub accepts. Pass one comment at a time.",
  );
  let body = "";
  for await (const chunk of input) {
    body += decoder.decode(chunk, { stream: true });
    // A character is at most two UTF-16 units, so endless input is refused without reading it all.
    if (body.length > 2 * LONGEST_COMMENT + 2) throw tooLong;
  }
  // The line end that a shell or an editor adds is not part of the comment.
  body = (body + decoder.decode()).replace(/\r?\n$/, "");
  if (Array.from(body).length > LONGEST_COMMENT) throw tooLong;
  return body;
}

function describe(
  { dialect, findings, notice, saysFixed, ignored }: Reading,
  body: string,
  effects: readonly string[],
): string {
  const source = body.split(/\r\n?|\n/);
  const count = findings.length === 1 ? "1 finding" : `${findings.length || "No"} findings`;
  const blocks = [
    `${count}, read by the ${dialect} rules.`,
    ...(notice ? [NOTICES[notice]] : []),
    ...(saysFixed ? ["It says that its thread's finding is fixed."] : []),
    ...findings.map(({ severity, title, line, why, path }, index) => {
      const place = path ? ` (${oneLine(path)})` : "";
      const details = [`line ${line}: ${oneLine(why)}`, ...effects.slice(index, index + 1)];
      return [`${severity.padEnd(10)} ${title}${place}`, ...details].join(`\n${"".padEnd(11)}`);
    }),
    ...ignored.map(({ line, why }) => {
      const excerpt = head(oneLine(source[line - 1] ?? ""), 100);
      return `${"ignored".padEnd(10)} ${excerpt}\n${"".padEnd(10)} line ${line}: ${oneLine(why)}`;
    }),
  ];
  return blocks.join("\n\n");
}

/** Bots lay out inline comments and summaries differently, so their markers tell which kind a comment is. */
function readEitherKind(author: string, body: string, options: ReadingOptions): Reading {
  const isMarked = ({ labelled, dialect }: Reading): boolean => labelled && dialect !== "general";
  const review = readComment({ author, kind: "review", body }, options);
  const inline = readComment({ author, kind: "inline", body }, options);
  const isSummary = review.isReview || review.notice !== null;
  const isThread = inline.saysFixed || (inline.unlabelled !== null && !review.labelled && !isSummary);
  return isThread || (isMarked(inline) && !isMarked(review)) ? inline : review;
}

interface Options {
  readonly author?: string;
  readonly kind?: CommentKind;
  readonly config?: string;
  readonly base?: readonly string[];
  readonly path?: string;
  readonly json?: boolean;
}

async function loadConfig(file: string, bases: readonly string[] | undefined): Promise<Config> {
  const { readConfigFile } = await import("../support/config-file.ts");
  const result = await readConfigFile(file, bases);
  if (!result.ok) throw new Error(result.problems.map((problem) => `${file}: ${problem}`).join("\n"));
  if (result.base !== null)
    process.stderr.write(`Note: the base ${result.base} was not read. Give a copy of it with --base FILE.\n`);
  return result.config;
}

/** A bot's login may be given as a config has it, without `[bot]`. */
function asOnGitHub(author: string, { review, comments, gate }: Config): string {
  const named = [
    ...review.bots,
    ...review.moreBots,
    ...[comments.markers, comments.unlabelled, gate.bots].flatMap(Object.keys),
  ];
  const isBot = author !== "writers" && named.some((login) => sameBot(login, author));
  return isBot && !isBotLogin(author) ? `${author}[bot]` : author;
}

async function showFindings({ kind, path, json, ...options }: Options): Promise<void> {
  if (options.config === undefined && (path !== undefined || options.base))
    throw new Error("--path and --base are for judging by a config. Give one with --config FILE.");
  const config = options.config === undefined ? undefined : await loadConfig(options.config, options.base);
  if (process.stdin.isTTY) process.stderr.write("Type or paste the comment, then press Ctrl-D.\n");
  const body = await readBody(process.stdin);
  const author = config ? asOnGitHub(options.author ?? "", config) : (options.author ?? "");
  const taught = config?.comments;
  const reading = kind
    ? readComment({ author, kind, body }, { taught })
    : readEitherKind(author, body, { taught });
  const findings = reading.unlabelled ? [reading.unlabelled] : reading.findings;

  const { effectOf } = await import("../support/finding-effect.ts");
  const effects = config ? findings.map((found) => effectOf(found, author, path, config)) : [];
  const judged = findings.map((found, index) => ({ ...found, holds: effects[index]?.holds }));
  const sentences = effects.map(({ sentence }) => sentence);
  process.stdout.write(
    `${json ? JSON.stringify(judged, null, 2) : describe({ ...reading, findings }, body, sentences)}\n`,
  );
}

export function addFindingsCommand(program: Command): void {
  program
    .command("findings")
    .description("show how the comment on standard input is read")
    .option("--author <login>", "who wrote it, such as 'coderabbitai[bot]' (default: a person)")
    .addOption(
      new Option(
        "--kind <kind>",
        "on the diff, a review's body, or in the conversation (default: told from its layout)",
      ).choices(COMMENT_KINDS),
    )
    .option("--config <file>", "read it by this config, and say whether each finding would hold a merge")
    .option(
      "--base <file>",
      "a copy of the file that the config's _extends names; repeat it along a chain",
      (file: string, earlier: string[] | undefined) => [...(earlier ?? []), file],
    )
    .option("--path <path>", "the file that the comment is on, for gate.paths")
    .option("--json", "print the findings as a JSON array")
    .addHelpText("after", "\nExample:\n  echo 'blocker: this logs the token' | slicewise findings")
    .action(showFindings);
}
