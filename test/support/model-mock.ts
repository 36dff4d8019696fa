import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

const DUMMY_KEY = "dummy-key-for-the-model-mock";

export interface ModelRequest {
  readonly model: string;
  /** The text of the conversation's user messages, which holds the agent's prompt. */
  readonly prompt: string;
  /** How many replies this conversation has had: 0 in its first request. */
  readonly turn: number;
  /** The names of the tools on offer. */
  readonly tools: string[];
  /** What the tool calls so far returned, oldest first. */
  readonly toolResults: string[];
  /** The whole request, as JSON. */
  readonly body: string;
}

export type ModelReply =
  /** Ends the call with this structured output. */
  | { report: unknown }
  /** Claude Code's tools take `Write{file_path,content}`, `Read{file_path}` and `Bash{command}`. */
  | { tools: { name: string; input: object }[] }
  | { text: string }
  | { status: number; message?: string }
  /** Drops the connection without a reply. */
  | { hangUp: true };

/** A scripted model that speaks Anthropic's Messages API. Each reply counts 100 tokens in and 20 out. */
export async function startModelMock(script: (request: ModelRequest) => ModelReply | Promise<ModelReply>) {
  const requests: ModelRequest[] = [];
  const scriptErrors: unknown[] = [];

  const server = createServer((incoming, response) => {
    const answer = async () => {
      const body = await text(incoming);
      if (incoming.url?.split("?")[0] !== "/v1/messages") return refuse(response, 404, "No such route.");
      if (incoming.headers["x-api-key"] !== DUMMY_KEY) return refuse(response, 401, "invalid x-api-key");

      const request = readRequest(body);
      const id = requests.push(request);
      const reply = await script(request);
      if ("hangUp" in reply) response.destroy();
      else if ("status" in reply) refuse(response, reply.status, reply.message ?? "Scripted failure.");
      else stream(response, id, request.model, reply);
    };
    answer().catch((error: unknown) => {
      scriptErrors.push(error);
      refuse(response, 400, `The mock's script threw: ${String(error)}`);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Any other key gets a 401. */
    key: DUMMY_KEY,
    requests,
    /** Throws what the script threw, so that an `expect` inside it fails the test. */
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await once(server.close(), "close");
      if (scriptErrors.length > 0) throw scriptErrors[0];
    },
  };
}

function readRequest(body: string): ModelRequest {
  const { model, messages, tools = [] } = JSON.parse(body);
  const fromUser = messages.filter((m: any) => m.role === "user").flatMap((m: any) => blocksOf(m.content));
  return {
    model,
    prompt: textOf(fromUser),
    turn: messages.filter((message: any) => message.role === "assistant").length,
    tools: tools.map((tool: any) => tool.name),
    toolResults: fromUser.filter((b: any) => b.type === "tool_result").map((b: any) => textOf(b.content)),
    body,
  };
}

function blocksOf(content: string | any[] = []): any[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function textOf(content: string | any[]) {
  return blocksOf(content)
    .flatMap((block) => (block.type === "text" ? [block.text] : []))
    .join("\n");
}

function refuse(response: ServerResponse, status: number, message: string) {
  const type = { 401: "authentication_error", 429: "rate_limit_error" }[status] ?? "api_error";
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ type: "error", error: { type, message } }));
}

function stream(
  response: ServerResponse,
  id: number,
  model: string,
  reply: Exclude<ModelReply, { status: number } | { hangUp: true }>,
) {
  const send = (type: string, fields: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const sendBlock = (index: number, block: object, delta: object) => {
    send("content_block_start", { index, content_block: block });
    send("content_block_delta", { index, delta });
    send("content_block_stop", { index });
  };

  response.writeHead(200, { "content-type": "text/event-stream" });
  const usage = { input_tokens: 100, output_tokens: 0 };
  send("message_start", {
    message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
  });
  if ("text" in reply) {
    sendBlock(0, { type: "text", text: "" }, { type: "text_delta", text: reply.text });
  } else {
    const calls = "tools" in reply ? reply.tools : [{ name: "StructuredOutput", input: reply.report }];
    for (const [index, { name, input }] of calls.entries()) {
      const block = { type: "tool_use", id: `toolu_${id}_${index}`, name, input: {} };
      sendBlock(index, block, { type: "input_json_delta", partial_json: JSON.stringify(input) });
    }
  }
  send("message_delta", {
    delta: { stop_reason: "text" in reply ? "end_turn" : "tool_use" },
    usage: { output_tokens: 20 },
  });
  send("message_stop");
  response.end();
}
