import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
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
  readonly headers: IncomingHttpHeaders;
}

export type ModelReply =
  /** Ends the call with this structured output. */
  | { report: unknown }
  /**
   * Claude Code's tools take `Write{file_path,content}`, `Read{file_path}` and `Bash{command}`. Codex gets
   * its own tools for those three, so one script can drive both.
   */
  | { tools: { name: string; input: object }[] }
  | { text: string }
  | { status: number; message?: string; headers?: Record<string, string> }
  /** Drops the connection without a reply. */
  | { hangUp: true }
  /** Writes the reply by hand, as for a stream that breaks. */
  | { respond: (response: ServerResponse) => unknown };

type Answer = Exclude<ModelReply, { status: number } | { hangUp: true } | { respond: unknown }>;

const APIS: Record<string, { read: typeof readMessages; stream: typeof streamMessage }> = {
  "/v1/messages": { read: readMessages, stream: streamMessage },
  "/v1/messages/count_tokens": { read: readMessages, stream: streamMessage },
  "/v1/responses": { read: readResponses, stream: streamResponse },
};

/** A scripted model that speaks the Messages and Responses APIs. Each reply counts 100 tokens in and 20 out. */
export async function startModelMock(script: (request: ModelRequest) => ModelReply | Promise<ModelReply>) {
  const requests: ModelRequest[] = [];
  const scriptErrors: unknown[] = [];

  const server = createServer((incoming, response) => {
    const answer = async () => {
      const body = await text(incoming);
      const { headers } = incoming;
      const api = APIS[incoming.url?.split("?")[0] ?? ""];
      if (!api) return refuse(response, 404, "No such route.");
      if (headers["x-api-key"] !== DUMMY_KEY && headers.authorization !== `Bearer ${DUMMY_KEY}`) {
        return refuse(response, 401, "invalid x-api-key");
      }

      const request = { ...api.read(body), body, headers };
      const id = requests.push(request);
      const reply = await script(request);
      if ("hangUp" in reply) response.destroy();
      else if ("respond" in reply) reply.respond(response);
      else if ("status" in reply)
        refuse(response, reply.status, reply.message ?? "Scripted failure.", reply.headers);
      else api.stream(response, id, request.model, reply);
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

function readMessages(body: string): Omit<ModelRequest, "body" | "headers"> {
  const { model, messages, tools = [] } = JSON.parse(body);
  const fromUser = messages.filter((m: any) => m.role === "user").flatMap((m: any) => blocksOf(m.content));
  return {
    model,
    prompt: textOf(fromUser),
    turn: messages.filter((message: any) => message.role === "assistant").length,
    tools: tools.map((tool: any) => tool.name),
    toolResults: fromUser.filter((b: any) => b.type === "tool_result").map((b: any) => textOf(b.content)),
  };
}

function blocksOf(content: string | any[] = []): any[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function textOf(content: string | any[]) {
  return blocksOf(content)
    .flatMap((block) => (/^(input_)?text$/.test(block.type) ? [block.text] : []))
    .join("\n");
}

function refuse(response: ServerResponse, status: number, message: string, headers = {}) {
  const type = { 401: "authentication_error", 429: "rate_limit_error" }[status] ?? "api_error";
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ type: "error", error: { type, message } }));
}

function startStream(response: ServerResponse) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  return (type: string, fields: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
}

function streamMessage(response: ServerResponse, id: number, model: string, reply: Answer) {
  const send = startStream(response);
  const sendBlock = (index: number, block: object, delta: object) => {
    send("content_block_start", { index, content_block: block });
    send("content_block_delta", { index, delta });
    send("content_block_stop", { index });
  };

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

function readResponses(body: string): ReturnType<typeof readMessages> {
  const { model, input, tools = [] } = JSON.parse(body);
  const namesOf = (tool: any): string[] => tool.tools?.flatMap(namesOf) ?? [tool.name ?? tool.type];
  const calls = input.filter((item: any) => item.type?.endsWith("_call"));
  return {
    model,
    prompt: textOf(
      input.filter((item: any) => item.role === "user").flatMap((item: any) => blocksOf(item.content)),
    ),
    // A call's id starts with that of its reply.
    turn: new Set(calls.map((call: any) => call.call_id.split("-")[0])).size,
    tools: [...tools, ...input.flatMap((item: any) => item.tools ?? [])].flatMap(namesOf),
    toolResults: input
      .filter((item: any) => item.type?.endsWith("_call_output"))
      .map((item: any) => textOf(item.output)),
  };
}

function streamResponse(response: ServerResponse, id: number, _model: string, reply: Answer) {
  const send = startStream(response);
  const items =
    "tools" in reply
      ? reply.tools.map((tool, index) => ({ ...codexCall(tool), call_id: `call_${id}-${index}` }))
      : [
          {
            type: "message",
            role: "assistant",
            content: [
              { type: "output_text", text: "text" in reply ? reply.text : JSON.stringify(reply.report) },
            ],
          },
        ];
  send("response.created", { response: { id: `resp_${id}` } });
  for (const item of items) send("response.output_item.done", { item });
  const usage = { input_tokens: 100, output_tokens: 20, total_tokens: 120 };
  send("response.completed", { response: { id: `resp_${id}`, usage } });
  response.end();
}

/** A name such as `mcp__repository.search` is a tool in a namespace. */
function codexCall({ name, input }: { name: string; input: any }): object {
  if (name === "Bash")
    return codexCall({ name: "exec_command", input: { cmd: input.command, yield_time_ms: 30_000 } });
  if (name === "Read")
    return codexCall({ name: "mcp__repository.read_file", input: { path: input.file_path } });
  if (name === "Write") {
    const lines = input.content.replace(/\n$/, "").replace(/^/gm, "+");
    const patch = `*** Begin Patch\n*** Add File: ${input.file_path}\n${lines}\n*** End Patch\n`;
    return { type: "custom_tool_call", name: "apply_patch", input: patch };
  }
  const [tool, namespace] = name.split(".").toReversed();
  return { type: "function_call", namespace, name: tool, arguments: JSON.stringify(input) };
}
