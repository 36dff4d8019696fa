/**
 * A provider will search, fetch and run code for whoever asks, which would be a way round a restricted network.
 * Vendors keep adding such tools, so these are the shapes known to reach nothing, and all others are refused.
 */

import { z } from "zod";
import type { VendorName } from "../../ticket/vendors.ts";
import { parseJson } from "../support/text.ts";

type Fields = Record<string, z.ZodType>;

const words = (text: string): string[] => text.trim().split(/\s+/);
const oneOf = (text: string): z.ZodType => z.enum(words(text));
const list = (item: z.ZodType): z.ZodType => z.array(item).nullish();
/** No union here: its error would not say which item is at fault. */
const textOr = (item: z.ZodType): z.ZodType =>
  z.preprocess((value) => (typeof value === "string" ? [] : value), list(item)).optional();

/** An object with the `checked` fields, the `plain` ones, whose values do not matter, and no other. */
function only(plain: string, checked: Fields = {}): z.ZodType {
  const unchecked = words(plain).map((name): [string, z.ZodType] => [name, z.unknown().optional()]);
  return z.strictObject({ ...Object.fromEntries(unchecked), ...checked });
}

/** An object whose `type` says what it does. Some gateways ignore case, and would take `Type` for that field. */
function typed(checked: Fields): z.ZodType {
  return z
    .looseObject(checked)
    .refine((fields) => Object.keys(fields).every((name) => /^[a-z\d_]+$/.test(name)));
}

/** Some models search the web unasked. A deployment may well be named after a research team. */
const model = z
  .string()
  .refine((name) => !/(?<!re)search|deep.?research|:online/i.test(name))
  .optional();
const inlineUrl = z.string().startsWith("data:");

const anthropicBlock: z.ZodType = z.lazy(() =>
  typed({
    type: oneOf(
      "text image document search_result thinking redacted_thinking tool_use tool_result tool_reference compaction",
    ),
    content: textOr(anthropicBlock),
    source: z
      .union([
        z.string(),
        only("media_type data", { type: oneOf("base64 text content"), content: textOr(anthropicBlock) }),
      ])
      .optional(),
  }).refine((block) => {
    const { type, source } = block as { type: string; source?: unknown };
    return typeof source !== "string" || type === "search_result";
  }),
);

const anthropic = only(
  `max_tokens metadata stop_sequences stream temperature top_k top_p thinking tool_choice output_config
   output_format context_management cache_control service_tier speed anthropic_version anthropic_beta`,
  {
    model,
    system: textOr(anthropicBlock),
    messages: list(typed({ content: textOr(anthropicBlock) })),
    // The agent runs all of these itself.
    tools: list(
      typed({
        type: z
          .string()
          .regex(/^(custom|(bash|text_editor|memory)_\d+)$/)
          .nullish(),
      }),
    ),
  },
);

const openAiTool: z.ZodType = z.lazy(() =>
  typed({
    type: oneOf("function custom namespace local_shell apply_patch tool_search"),
    tools: list(openAiTool),
  }),
);

const openAiPart = typed({
  type: oneOf("text input_text output_text reasoning_text refusal input_image image_url input_file file"),
  image_url: z.union([inlineUrl, only("detail", { url: inlineUrl })]).nullish(),
  file: only("filename", { file_data: inlineUrl }).optional(),
  file_data: inlineUrl.optional(),
  file_url: z.null().optional(),
});

const openAiItem = typed({
  type: oneOf(
    `message reasoning compaction additional_tools function_call function_call_output custom_tool_call
     custom_tool_call_output local_shell_call local_shell_call_output apply_patch_call apply_patch_call_output
     tool_search_call tool_search_output`,
  ).optional(),
  content: textOr(openAiPart),
  output: textOr(openAiPart),
  tools: list(openAiTool),
});

const openAi = only(
  `instructions stream stream_options store include reasoning reasoning_effort text verbosity response_format
   parallel_tool_calls max_output_tokens max_tokens max_completion_tokens temperature top_p n stop seed
   frequency_penalty presence_penalty truncation context_management previous_response_id prompt_cache_key
   prompt_cache_retention prompt_cache_options service_tier metadata client_metadata user safety_identifier`,
  {
    model,
    input: textOr(openAiItem),
    messages: list(openAiItem),
    tools: list(openAiTool),
    tool_choice: z.union([z.string(), openAiTool]).nullish(),
  },
);

const googleData = only("text thought thoughtSignature inlineData functionCall");
const googleContent = only("role", {
  parts: list(
    only("text thought thoughtSignature inlineData functionCall", {
      functionResponse: only("id name response", { parts: list(googleData) }).optional(),
    }),
  ),
});

const google: z.ZodType = z.lazy(() =>
  only("model generationConfig safetySettings toolConfig", {
    contents: list(googleContent),
    systemInstruction: googleContent.optional(),
    tools: list(only("functionDeclarations")),
    generateContentRequest: google.optional(),
  }),
);

const SHAPES: Readonly<Record<VendorName, z.ZodType>> = { anthropic, openai: openAi, google };

/** Returns the body to send. It is written anew, since the provider might read a repeated field otherwise. */
export function withoutWebTools(vendor: VendorName, body: Buffer): Buffer | { readonly problem: string } {
  const request = parseJson(body.toString());
  const [issue] = SHAPES[vendor].safeParse(request).error?.issues ?? [];
  if (!issue) return Buffer.from(JSON.stringify(request));
  const path = [...issue.path, ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
  const place = JSON.stringify(path.join(".").slice(0, 100) || "body");
  return {
    problem: `The network is restricted, and the request's ${place} might have the model provider reach the web. ${adviceOn(issue)} Or set \`network.mode: open\` in .github/slicewise.yml.`,
  };
}

function adviceOn({ code, path }: z.core.$ZodIssue): string {
  if (path[0] === "model") return "Under `models`, choose one whose name does not say that it searches.";
  const forOwnAgent =
    code === "unrecognized_keys"
      ? "That field is not known to be harmless, so a custom agent must leave it out."
      : "A custom agent must do without web search, hosted tools and inputs by URL.";
  return `${forOwnAgent} If the workflow sets \`claude-path\` or \`codex-path\`, remove that to get the tested CLI, or update the Action with the newest \`slicewise init\`.`;
}
