import { type Command, Option } from "commander";
import { readComment, type Reading } from "../../core/dialects/read-comment.ts";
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

function describe({ dialect, findings, notice, ignored }: Reading, body: string): string {
  const source = body.split(/\r\n?|\n/);
  const count = findings.length === 1 ? "1 finding" : `${findings.length || "No"} findings`;
  const blocks = [
    `${count}, read by the ${dialect} rules.`,
    ...(notice ? [NOTICES[notice]] : []),
    ...findings.map(({ severity, title, line, why, path }) => {
      const place = path ? ` (${oneLine(path)})` : "";
      return `${severity.padEnd(10)} ${title}${place}\n${"".padEnd(10)} line ${line}: ${oneLine(why)}`;
    }),
    ...ignored.map(({ line, why }) => {
      const excerpt = head(oneLine(source[line - 1] ?? ""), 100);
      return `${"ignored".padEnd(10)} ${excerpt}\n${"".padEnd(10)} line ${line}: ${oneLine(why)}`;
    }),
  ];
  return blocks.join("\n\n");
}

/** Bots lay out inline comments and summaries differently, so their markers tell which kind a comment is. */
function readEitherKind(author: string, body: string): Reading {
  const isMarked = ({ labelled, dialect }: Reading): boolean => labelled && dialect !== "general";
  const review = readComment({ author, kind: "review", body });
  const inline = readComment({ author, kind: "inline", body });
  return isMarked(inline) && !isMarked(review) ? inline : review;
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
    .option("--json", "print the findings as a JSON array")
    .addHelpText("after", "\nExample:\n  echo 'blocker: this logs the token' | slicewise findings")
    .action(async (options: { author?: string; kind?: CommentKind; json?: boolean }) => {
      if (process.stdin.isTTY) process.stderr.write("Type or paste the comment, then press Ctrl-D.\n");
      const body = await readBody(process.stdin);
      const { author = "", kind } = options;
      const reading = kind ? readComment({ author, kind, body }) : readEitherKind(author, body);
      process.stdout.write(
        `${options.json ? JSON.stringify(reading.findings, null, 2) : describe(reading, body)}\n`,
      );
    });
}
