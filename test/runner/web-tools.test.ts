import { expect, test } from "vitest";
import { withoutWebTools } from "../../src/runner/proxy/shapes.ts";
import type { VendorName } from "../../src/ticket/vendors.ts";
import { startModelMock } from "../support/model-mock.ts";
import { behindProxy } from "./behind-proxy.ts";

const url = "https://example.invalid/a";
const inline = "data:image/png;base64,AA==";
const said = (...content: object[]) => ({ messages: [{ role: "user", content }] });
const input = (...content: object[]) => ({ input: [{ role: "user", content }] });
const parts = (...given: object[]) => ({ contents: [{ role: "user", parts: given }] });
const byUrl = { type: "image", source: { type: "url", url } };
const WEB_SEARCH = { tools: [{ type: "web_search_20250305", name: "web_search" }] };

const check = (vendor: VendorName, request: unknown) =>
  withoutWebTools(vendor, Buffer.from(JSON.stringify(request)));

test.each<[VendorName, unknown, string]>([
  ["anthropic", WEB_SEARCH, "tools.0.type"],
  ["anthropic", { tools: [{ type: "web_fetch_20250910" }] }, "tools.0.type"],
  ["anthropic", { tools: [{ type: "code_execution_20250825" }] }, "tools.0.type"],
  ["anthropic", { tools: [{ type: "a_tool_of_next_year" }] }, "tools.0.type"],
  ["anthropic", { tools: [{ Type: "web_search_20250305" }] }, "tools.0"],
  ["anthropic", { mcp_servers: [{ type: "url", url }] }, "mcp_servers"],
  ["anthropic", { container: "c1" }, "container"],
  ["anthropic", said(byUrl), "messages.0.content.0.source"],
  ["anthropic", said({ type: "document", source: url }), "messages.0.content.0"],
  ["anthropic", said({ type: "tool_result", content: [byUrl] }), "messages.0.content.0.content.0.source"],
  [
    "anthropic",
    said({ type: "document", source: { type: "content", content: [byUrl] } }),
    "messages.0.content.0.source",
  ],
  ["anthropic", said({ type: "server_tool_use", name: "web_fetch" }), "messages.0.content.0.type"],
  ["anthropic", "no object", "body"],
  ["openai", { tools: [{ type: "web_search" }] }, "tools.0.type"],
  ["openai", { tools: [{ type: "mcp", server_url: url }] }, "tools.0.type"],
  [
    "openai",
    { tools: [{ type: "namespace", tools: [{ type: "code_interpreter" }] }] },
    "tools.0.tools.0.type",
  ],
  [
    "openai",
    { input: [{ type: "additional_tools", tools: [{ type: "web_search" }] }] },
    "input.0.tools.0.type",
  ],
  ["openai", { tool_choice: { type: "web_search_preview" } }, "tool_choice"],
  ["openai", { prompt: { id: "stored" } }, "prompt"],
  ["openai", { web_search_options: {} }, "web_search_options"],
  ["openai", { model: "gpt-5-search-api" }, "model"],
  ["openai", { model: "o3-deep-research" }, "model"],
  ["openai", input({ type: "input_image", image_url: url }), "input.0.content.0.image_url"],
  ["openai", input({ type: "input_file", file_url: url }), "input.0.content.0.file_url"],
  [
    "openai",
    { input: [{ type: "function_call_output", output: [{ type: "input_image", image_url: url }] }] },
    "input.0.output.0.image_url",
  ],
  ["openai", said({ type: "image_url", image_url: { url } }), "messages.0.content.0.image_url"],
  ["google", { tools: [{ googleSearch: {} }] }, "tools.0.googleSearch"],
  ["google", { tools: [{ url_context: {} }] }, "tools.0.url_context"],
  ["google", parts({ fileData: { fileUri: url } }), "contents.0.parts.0.fileData"],
  [
    "google",
    { generateContentRequest: { tools: [{ urlContext: {} }] } },
    "generateContentRequest.tools.0.urlContext",
  ],
])("%s's %j is refused at %s", (vendor, request, place) => {
  expect(check(vendor, request)).toEqual({ problem: expect.stringContaining(`request's "${place}`) });
});

test.each<[VendorName, unknown]>([
  ["anthropic", { system: url, tools: [{ name: "web_search", input_schema: { type: "object" } }] }],
  [
    "anthropic",
    said({ type: "tool_use", input: byUrl }, { type: "thinking", thinking: url, signature: "s" }),
  ],
  ["anthropic", said({ type: "image", source: { type: "base64", media_type: "image/png", data: "AA==" } })],
  ["openai", { model: "research-team-gpt" }],
  ["openai", { input: [{ type: "reasoning", summary: [], content: null, encrypted_content: "e" }] }],
  ["openai", input({ type: "input_image", image_url: inline }, { type: "input_text", text: url })],
  ["openai", { ...said({ type: "image_url", image_url: { url: inline } }), tools: [{ type: "function" }] }],
  [
    "google",
    {
      ...parts({ text: url }, { functionResponse: { response: {} } }),
      tools: [{ functionDeclarations: [] }],
    },
  ],
])("%s's %j passes", (vendor, request) => {
  expect(check(vendor, request)).toEqual(Buffer.from(JSON.stringify(request)));
});

test.each([
  [
    { new_field: 1 },
    /"new_field".*not known to be harmless.*`claude-path`.*`slicewise init`.*`network.mode: open`/,
  ],
  [{ model: "claude:online" }, /Under `models`, choose/],
  [WEB_SEARCH, /do without web search/],
])("the refusal of %j says what to do", (request, advice) => {
  expect(check("anthropic", request)).toEqual({ problem: expect.stringMatching(advice) });
});

test("web tools are refused only under a restricted network, even in a count, and a person is told", async () => {
  await using model = await startModelMock(() => ({ text: "Hello." }));
  const body = JSON.stringify({ messages: [], ...WEB_SEARCH });
  const hidden = `${body.slice(0, -1)},"tools":[]}`;
  const result = await behindProxy(
    model,
    async (ask) => {
      expect(await ask(undefined, { body: hidden })).toBe(200);
      expect(await ask("/v1/messages/count_tokens", { body })).toBe(400);
      expect(await ask(undefined, { body })).toBe(400);
    },
    { isRestricted: true },
  );
  expect(result).toMatchObject({ cause: "sign-in", reason: expect.stringContaining("`network.mode: open`") });

  await behindProxy(model, (ask) => ask(undefined, { body }));
  expect(model.requests.map((request) => request.body)).toEqual(['{"messages":[],"tools":[]}', body]);
});
