import { basename, extname } from "node:path";
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

export interface Match {
  /** The kind of credential, in words that come from the rule and never from the scanned text. */
  readonly kind: string;
  readonly index: number;
  readonly text: string;
}

type Rule = (typeof rules)[number];

// secretlint's profiler would keep every mark for as long as the process lives.
secretLintProfiler.mark = () => undefined;

const RULE_PREFIX = "@secretlint/secretlint-rule-";

/**
 * `filter-comments` lets the scanned text switch findings off. `gcp` opens a file of the scanned name on this
 * machine, and the keys that it finds in text are also found as private keys.
 */
const LEFT_OUT = ["filter-comments", "gcp"];

const RULES = rules.filter((rule) => !LEFT_OUT.includes(nameOf(rule)));

const KINDS: ReadonlyMap<string, string> = new Map([
  ["anthropic", "Anthropic key"],
  ["aws", "AWS key"],
  ["basicauth", "password in a URL"],
  ["database-connection-string", "database password"],
  ["github", "GitHub token"],
  ["openai", "OpenAI key"],
  ["privatekey", "private key"],
]);

/** secretlint knows neither the long installation tokens, nor every length and kind of model key. */
const PATTERNS: readonly (readonly [kind: string, pattern: RegExp])[] = [
  ["GitHub token", /ghs_\d{1,20}_[\w-]{10,2000}\.[\w-]{10,2000}\.[\w-]{10,2000}/g],
  ["Anthropic key", /sk-ant-[a-z]{2,10}\d\d-[\w-]{80,300}/g],
  ["OpenAI key", /sk-[\w-]{20,200}T3BlbkFJ[\w-]{20,200}/g],
];

/** A URL of a local test database, whose password opens nothing anywhere else. */
const LOOPBACK_URL = /^[a-z+:]+:\/\/[^\s/@]+@(?:localhost|127\.0\.0\.1|\[::1\])(?![\w.-])/i;

/** Finds what looks like a credential, in the order of the text. Some rules go by the file's name. */
export async function scan(content: string, path: string): Promise<Match[]> {
  const matches = new Map<number, Match>();
  const note = (kind: string, index: number, text: string): void => {
    if (!LOOPBACK_URL.test(text)) matches.set(index, { kind, index, text });
  };

  // Matches are taken straight from the rules, because secretlint's own clean-up is quadratic in their
  // number.
  const reportingHere = (rule: Rule): Rule => ({
    ...rule,
    create: (context, options) => {
      const kind = KINDS.get(nameOf(rule)) ?? `${nameOf(rule)} credential`;
      return rule.create(
        { ...context, report: ({ range: [start, end] }) => note(kind, start, content.slice(start, end)) },
        options,
      );
    },
  });
  await lintSource({
    source: { content, filePath: basename(path), ext: extname(path), contentType: "text" },
    options: {
      noPhysicFilePath: true,
      config: { rules: RULES.map((rule) => ({ id: rule.meta.id, rule: reportingHere(rule) })) },
    },
  });

  for (const [kind, pattern] of PATTERNS) {
    for (const match of content.matchAll(pattern)) note(kind, match.index, match[0]);
  }
  return [...matches.values()].sort((a, b) => a.index - b.index);
}

/** Replaces each credential in a text with a note of its kind. */
export async function redact(content: string): Promise<string> {
  let [redacted, end] = ["", 0];
  for (const { kind, index, text } of await scan(content, "text.txt")) {
    if (index >= end) redacted += `${content.slice(end, index)}[${kind} removed]`;
    end = Math.max(end, index + text.length);
  }
  return redacted + content.slice(end);
}

function nameOf(rule: Rule): string {
  return rule.meta.id.replace(RULE_PREFIX, "");
}
