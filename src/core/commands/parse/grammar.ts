import { BRANCH_NAME } from "../../model/branches.ts";
import type { Command } from "./command.ts";
import { nearest, slips } from "./spelling.ts";

interface Mistake {
  readonly problem: string;
  readonly suggestion: string;
}

export type Outcome = Command | Mistake;

/** What follows a command's name: the rest of its line, and the lines below. */
interface Remainder {
  readonly line: string;
  readonly below: string;
}

const MAX_ROUNDS = 1000;
const MAX_USD = 100_000;
const MAX_LINES = 100_000;

/** Other bots' commands that are one typo away from ours, and so must not be corrected. */
const OTHER_COMMANDS = new Set(["preview", "reviews", "reviewer", "reviewed", "rereview"]);
const UAT_SLIPS = new Set(["uta", "aut", "uaat", "uatt", "uuat"]);

/** Words that people try when they have forgotten a command, each with the one that they mean. */
const SYNONYMS = new Map([
  ...["approve", "approved", "ok", "lgtm", "yes", "pass"].map((word) => [word, "accept"] as const),
  ...["reject", "change"].map((word) => [word, "fix"] as const),
  ...["cancel", "abort", "pause"].map((word) => [word, "stop"] as const),
  ...["resume", "continue", "rerun"].map((word) => [word, "retry"] as const),
  ...["ignore", "dismiss"].map((word) => [word, "waive"] as const),
  ...["memory", "memories", "learnings"].map((word) => [word, "lessons"] as const),
  ["unlearn", "forget"],
  ["prove", "proof"],
]);

function takeWord({ line, below }: Remainder): { word: string; rest: Remainder } {
  const [taken = "", word = ""] = /^\s*([\p{L}\p{N}_/-]*)/u.exec(line) ?? [];
  return { word: word.toLowerCase(), rest: { line: line.slice(taken.length), below } };
}

function isBare(line: string): boolean {
  return /^(?:[.。]|!*)$/.test(line.trim());
}

function textOf({ line, below }: Remainder): string {
  const first = isBare(line) ? "" : line.replace(/^\s*(?:[:：,]|[-–—](?=\s|$))?\s*/, "");
  // Leading blank lines are dropped, but the first line keeps its indent, which may make it code.
  return (first === "" ? below.replace(/^\s*\n/, "") : `${first}\n${below}`).trimEnd();
}

function alone(command: Command, usage: string, { line }: Remainder): Outcome {
  if (isBare(line)) return command;
  return {
    problem: "This command must stand alone on its line, with no condition or question.",
    suggestion: usage,
  };
}

/** Like `alone`, but allows words such as "please". It is for commands that commit nobody to anything. */
function politely(command: Command, usage: string, rest: Remainder): Outcome {
  const line = rest.line.replace(/\b(?:please|pls|again|now|thanks|thank you|this|it)\b|[,.!]/gi, "");
  return alone(command, usage, { ...rest, line });
}

function needsText(name: "uat-fix" | "uat-defer", what: string, rest: Remainder): Outcome {
  const text = textOf(rest);
  if (text !== "") return { name, text };
  return {
    problem: `This command needs to say what ${what}.`,
    suggestion: `/${name.replace("-", " ")} TEXT`,
  };
}

/** Suggests the corrected line or, if that would be a mistake too, the correction for that. */
function misspelt(problem: string, corrected: string, rest: Remainder): Mistake {
  const line = corrected + rest.line.trimEnd();
  const outcome = readCommand(line, rest.below);
  return { problem, suggestion: outcome && "problem" in outcome ? outcome.suggestion : line };
}

/**
 * Reads `/uat accept`. The next line is checked too, since a mail program may have wrapped a condition on to
 * it.
 */
function readAccept({ line, below }: Remainder): Outcome {
  const wrapped =
    line.trim() === "" && /^[ \t]*(?:if|when|once|after|but|provided|[Uu]nless|[Oo]nly)\b/.test(below);
  return alone({ name: "uat-accept" }, "/uat accept", { line: wrapped ? below : line, below: "" });
}

function readUat(after: Remainder): Outcome {
  // An issue's number links that issue, for the sheet of a person's pull request.
  if (isBare(after.line) || /^(?:\?|#\d+)$/.test(after.line.trim())) return { name: "uat" };
  const { word, rest } = takeWord(after);
  if (word === "accept") return readAccept(rest);
  if (word === "fix") return needsText("uat-fix", "should change", rest);
  if (word === "defer") return needsText("uat-defer", "is left for later", rest);
  const problem = "The only words that can follow uat are accept, fix and defer.";
  const meant = SYNONYMS.get(word) ?? nearest(word, ["accept", "fix", "defer"]);
  if (meant !== "accept" && meant !== "fix" && meant !== "defer") return { problem, suggestion: "/uat" };
  return misspelt(problem, `/uat ${meant}`, rest);
}

/** What may follow "all" to narrow it, as in "all but B1" or "all the nits", and so must not be taken for a reason. */
const NARROWS_ALL =
  /^[\s,(]*(?:but|except\w*|excluding|apart|besides|other|save|only|if|unless|of|from|by|in|below|under|that|which|(?:(?:the|these|those|open|remaining) )*`?(?:[BIM]\d+|(?:blocker|important|minor|nit|nitpick|bot)s?))\b/i;

function readWaiveAll(rest: Remainder): Outcome {
  if (NARROWS_ALL.test(rest.line.slice(0, 200))) {
    return {
      problem:
        "To waive only some findings, name their ids. To waive them all, put a colon before the reason.",
      suggestion: "/sw waive ID REASON",
    };
  }
  const reason = textOf(rest);
  if (/[\p{L}\p{N}]/u.test(reason)) return { name: "waive-all", reason };
  return { problem: "A waiver needs a reason.", suggestion: "/sw waive all REASON" };
}

function readWaive({ line, below }: Remainder): Outcome {
  const { word, rest } = takeWord({ line, below });
  if (word === "all") return readWaiveAll(rest);
  const list = /^[\s:]*(?:[\s,]*(?:(?:and|&)\s+)?`?[BIM]\d{1,9}`?(?![\p{L}\p{N}]|-\w|['’]s))+/iu.exec(
    line.slice(0, 2000),
  )?.[0];
  const ids = [...new Set(list?.toUpperCase().match(/[BIM]\d+/g))];
  if (list === undefined) {
    return {
      problem: "A waiver starts with the ids of the findings, such as B1 or I2.",
      suggestion: "/sw waive ID REASON",
    };
  }
  const reason = textOf({ line: line.slice(list.length), below });
  if (/[\p{L}\p{N}]/u.test(reason)) return { name: "waive", ids, reason };
  return { problem: "A waiver needs a reason.", suggestion: `/sw waive ${ids.join(" ")} REASON` };
}

/** Reads `/sw forget`. Only ids may follow, so that `L1-1 but not L1-2` does not remove both. */
function readForget({ line }: Remainder): Outcome {
  const id = /\bL\d{1,9}-\d{1,9}\b/gi;
  const ids = [...new Set(line.toUpperCase().match(id))];
  const others = line.replace(id, "").replace(/\b(?:and|please)\b|[\s,:&`]/gi, "");
  if (ids.length > 0 && isBare(others)) return { name: "forget", ids };
  return {
    problem: "This command takes only the ids of lessons, such as L12-1. The list of lessons shows them.",
    suggestion: "/sw lessons",
  };
}

/** Reads `/sw base`. No branch name ends in a full stop, so a final one is taken as punctuation. */
function readBase({ line }: Remainder): Outcome {
  const typed = /^[\s:]*[`"'“‘]?([^\s`"'“”‘’]+?)[`"'”’]?\.?(?:,? please\.?)?$/.exec(
    line.trimEnd().slice(0, 300),
  )?.[1];
  const branch = typed?.replace(/^refs\/heads\//, "");
  if (branch !== undefined && BRANCH_NAME.test(branch)) return { name: "base", branch };
  return {
    problem: "This command takes the name of one branch, and nothing else.",
    suggestion: "/sw base BRANCH",
  };
}

function readBudget({ line }: Remainder): Outcome {
  const value = line.trim().replace(/[.!]$/, "").toLowerCase().slice(0, 100);
  if (value === "unlimited") return { name: "budget-rounds", rounds: "unlimited" };
  const rounds = Number(/^(\d+)(?:\s+rounds?)?$/.exec(value)?.[1]);
  if (rounds >= 0 && rounds <= MAX_ROUNDS) return { name: "budget-rounds", rounds };
  const usd = Number(/^\$\s*((?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d\d?)?)$/.exec(value)?.[1]?.replaceAll(",", ""));
  if (usd > 0 && usd <= MAX_USD) return { name: "budget-usd", usd };
  const dollars = /^(\d+(?:\.\d\d?)?)\s*(?:\$|usd|dollars?)$/.exec(value)?.[1];
  const meant = dollars === undefined ? (nearest(value, ["unlimited"]) ?? "5") : `$${dollars}`;
  return {
    problem: `A budget is 0 to ${MAX_ROUNDS} fix rounds, the word unlimited, or dollars from $0.01 to $${MAX_USD}.`,
    suggestion: `/sw budget ${meant}`,
  };
}

function readSize({ line }: Remainder): Outcome {
  const typed = /^[\s:]*(\d+|\d{1,3}(?:,\d{3})+)(?: lines)?(?:,? please)?[.!]?$/i.exec(
    line.trimEnd().slice(0, 100),
  )?.[1];
  const lines = Number(typed?.replaceAll(",", ""));
  if (lines > 0 && lines <= MAX_LINES) return { name: "size", lines };
  return { problem: `A size is a number of lines, from 1 to ${MAX_LINES}.`, suggestion: "/sw size 800" };
}

function readAsk(rest: Remainder): Outcome {
  const text = textOf(rest);
  if (/[\p{L}\p{N}]/u.test(text)) return { name: "ask", text };
  return { problem: "This command needs a question or a request.", suggestion: "/sw ask TEXT" };
}

/** Reads `/sw fix`. Words such as "this, please" say no more than the command alone. */
function readFix(rest: Remainder): Outcome {
  const text = textOf(rest);
  if (text === "?") return alone({ name: "fix", text: "" }, "/sw fix", rest);
  const said = text.replace(
    /\b(?:please|pls|thanks|thank you|this|that|these|them|it|all|everything)\b/gi,
    "",
  );
  return { name: "fix", text: /[\p{L}\p{N}]/u.test(said) ? text : "" };
}

const VERBS = new Map<string, (rest: Remainder) => Outcome>([
  ["ask", readAsk],
  ["review", (rest) => politely({ name: "review" }, "/review", rest)],
  ["fix", readFix],
  ["proof", (rest) => politely({ name: "proof" }, "/sw proof", rest)],
  ["uat", readUat],
  ["answer", (rest) => ({ name: "answer", text: textOf(rest) })],
  ["waive", readWaive],
  ["budget", readBudget],
  ["size", readSize],
  ["retry", (rest) => ({ name: "retry", text: textOf(rest) })],
  ["replan", (rest) => ({ name: "replan", text: textOf(rest) })],
  ["base", readBase],
  ["lessons", () => ({ name: "lessons" })],
  ["forget", readForget],
  ["stop", readStop],
  ["help", () => ({ name: "help" })],
]);

/** Reads `/sw stop`. A reason may follow, since stopping is safe, but a condition or a question may not. */
function readStop(rest: Remainder): Outcome {
  const qualified = /^[\s,]*(?:if|when|unless|after|once|only|is|was|would|will|does)\b|\?\s*$/i.test(
    rest.line,
  );
  return qualified ? alone({ name: "stop" }, "/sw stop", rest) : { name: "stop" };
}

function readVerb(after: Remainder): Outcome {
  if (isBare(after.line)) return { name: "help" };
  const { word, rest } = takeWord(after);
  const read = VERBS.get(word);
  if (read) return read(rest);
  const problem = "Slicewise has no such command.";
  const meant = SYNONYMS.get(word) ?? nearest(word, [...VERBS.keys(), "accept", "defer"]);
  if (meant === undefined) return { problem, suggestion: "/sw help" };
  return misspelt(problem, `${VERBS.has(meant) ? "/sw" : "/uat"} ${meant}`, rest);
}

function nearName(word: string, rest: Remainder): string | undefined {
  if (OTHER_COMMANDS.has(word) || word.includes("/")) return undefined;
  if (slips(word, "review") === 1) return "review";
  if (slips(word, "slicewise") <= 2) return "slicewise";
  if (UAT_SLIPS.has(word)) return "uat";
  // A finding's id after `/waive` shows that the command is meant for Slicewise.
  if (word === "waive" && /^[bim]\d+$/.test(takeWord(rest).word)) return "sw waive";
  const joined = /^(uat|sw|slicewise)[-_]?([a-z]+)$/.exec(word);
  if (
    joined?.[2] &&
    (joined[1] === "uat" ? /^(?:accept|fix|defer)$/.test(joined[2]) : VERBS.has(joined[2]))
  ) {
    return `${joined[1]} ${joined[2]}`;
  }
  return word === "ws" && VERBS.has(takeWord(rest).word) ? "sw" : undefined;
}

/** Reads a line that starts with a slash. Null means that it is not addressed to Slicewise. */
export function readCommand(line: string, below: string): Outcome | null {
  if (!/^\/\p{L}/u.test(line)) return null;
  const { word, rest } = takeWord({ line: line.slice(1), below });
  // A line such as /sw.js or /review.html is a file name.
  if (/^\.[\p{L}\p{N}]/u.test(rest.line)) return null;
  if (word === "sw" || word === "slicewise") return readVerb(rest);
  if (word === "review" || word === "uat") return readVerb({ line: line.slice(1), below });
  const meant = nearName(word, rest);
  return meant === undefined ? null : misspelt("This looks like a mistyped command.", `/${meant}`, rest);
}
