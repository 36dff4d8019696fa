/**
 * Codex reads files only through its shell. These tools take the shell's place, over the Model Context
 * Protocol. They read the commit's git objects, so no path or link can lead outside the repository.
 */

import { z } from "zod";
import { git, type GitPlace } from "../support/git.ts";
import { messageOf } from "../support/job.ts";
import { type LoopbackServer, serveOnLoopback } from "../support/loopback.ts";
import { parseJson } from "../support/text.ts";

const PAGE_LINES = 500;
const PAGE_CHARACTERS = 30_000;
const LINE_CHARACTERS = 1000;
const METHOD_NOT_FOUND = -32601;

const paged = z.object({
  from: z.int().positive().default(1).describe("The first line of the answer to show"),
});
const under = z.string().default("").describe("A file or directory, from the repository's root");

interface Tool {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType;
  lines(place: GitPlace, input: unknown): Promise<string[]>;
}

function tool<T>(
  name: string,
  description: string,
  input: z.ZodType<T>,
  lines: (place: GitPlace, input: T) => Promise<string[]>,
): Tool {
  return { name, description, input, lines: (place, given) => lines(place, input.parse(given)) };
}

async function gitLines(place: GitPlace, args: readonly string[]): Promise<string[]> {
  // `grep` exits 1 when nothing matches.
  const text = (await git({ ...place, maxExitCode: 1 }, ["-c", "core.quotePath=false", ...args])).toString();
  return text ? text.replace(/\n$/, "").split("\n") : [];
}

const TOOLS = [
  tool("list_files", "Lists the repository's files.", paged.extend({ path: under }), (place, { path }) =>
    gitLines(place, ["ls-tree", "-r", "--name-only", "HEAD", "--", path || "."]),
  ),
  tool(
    "read_file",
    "Reads a file, with line numbers.",
    paged.extend({ path: z.string().min(1).describe("From the repository's root") }),
    async (place, { path }) =>
      (await gitLines(place, ["cat-file", "blob", `HEAD:${path}`])).map(
        (line, index) => `${index + 1}\t${line}`,
      ),
  ),
  tool(
    "search",
    "Finds the lines that match an extended regular expression.",
    paged.extend({ pattern: z.string().min(1), path: under }),
    async (place, { pattern, path }) =>
      (await gitLines(place, ["grep", "-nIE", "-e", pattern, "HEAD", "--", path || "."])).map((line) =>
        line.replace(/^HEAD:/, ""),
      ),
  ),
];

const messageSchema = z.object({
  id: z.union([z.string(), z.number()]),
  method: z.string(),
  params: z
    .object({ protocolVersion: z.string(), name: z.string(), arguments: z.unknown() })
    .partial()
    .default({}),
});
type Message = z.infer<typeof messageSchema>;

export function serveReadTools(place: GitPlace): Promise<LoopbackServer> {
  return serveOnLoopback(async (_request, body, response) => {
    const message = messageSchema.safeParse(parseJson(body.toString())).data;
    // A notification has no id, and wants no answer.
    if (!message) return void response.writeHead(202).end();
    const result = await answer(place, message);
    const outcome = result ? { result } : { error: { code: METHOD_NOT_FOUND, message: "No such method." } };
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id: message.id, ...outcome }));
  });
}

async function answer(place: GitPlace, { method, params }: Message): Promise<object | null> {
  switch (method) {
    case "initialize":
      return {
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "slicewise", version: "1" },
      };
    case "tools/list":
      return {
        tools: TOOLS.map(({ name, description, input }) => ({
          name,
          description,
          inputSchema: z.toJSONSchema(input, { io: "input" }),
          annotations: { readOnlyHint: true },
        })),
      };
    case "tools/call":
      return callTool(place, params.name, params.arguments ?? {});
    default:
      return method === "ping" ? {} : null;
  }
}

async function callTool(place: GitPlace, name: string | undefined, input: unknown): Promise<object> {
  try {
    const called = TOOLS.find((candidate) => candidate.name === name);
    if (!called) throw new Error("There is no such tool.");
    const text = page(await called.lines(place, input), paged.parse(input).from);
    return { content: [{ type: "text", text }] };
  } catch (error) {
    return { content: [{ type: "text", text: messageOf(error) }], isError: true };
  }
}

function page(lines: readonly string[], from: number): string {
  let text = "";
  let next = from;
  for (const line of lines.slice(from - 1, from - 1 + PAGE_LINES)) {
    if (text.length > PAGE_CHARACTERS) break;
    text += line.length > LINE_CHARACTERS ? `${line.slice(0, LINE_CHARACTERS)}…\n` : `${line}\n`;
    next++;
  }
  if (next <= lines.length) return `${text}[${lines.length} lines in all. Go on with from=${next}.]`;
  return text || "[Nothing.]";
}
