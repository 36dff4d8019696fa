import { type Document, isNode, isScalar, LineCounter, parseDocument, visit, type YAMLError } from "yaml";
import type { z } from "zod";
import type { FileContent } from "../model/facts.ts";
import { DOCKER_IS_OPEN, hasDockerConflict } from "./network.ts";
import { type Problem, readSettings } from "./read-settings.ts";
import { fileSchema, type Settings } from "./schema.ts";
import { HAS_INVISIBLE, INVISIBLE, RUN_TOGETHER, scalarSlip, WRITE_COLON } from "./slips.ts";

export const MAX_CONFIG_BYTES = 32 * 1024;
export const TOO_LARGE = `The file is larger than ${MAX_CONFIG_BYTES / 1024} KiB. Move long commands into scripts.`;
const MAX_ALIASES = 100;
const MAX_PROBLEMS = 20;

/** An invalid config. Each problem is one line of plain text, which may quote the file. */
export interface Refused {
  readonly ok: false;
  readonly problems: string[];
}

type ParsedFile = { readonly ok: true; readonly settings: Settings; readonly base: string | null } | Refused;

/** Reads what one file sets, and what its `_extends` names. */
export function parseFile(content: FileContent): ParsedFile {
  if ("unreadable" in content) return { ok: false, problems: [content.unreadable] };
  if (content.length > MAX_CONFIG_BYTES) return { ok: false, problems: [TOO_LARGE] };
  const source = decodeText(content);
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false, uniqueKeys: false });
  const refuse = (problems: readonly Problem[]): Refused => ({
    ok: false,
    problems: problems
      .slice(0, MAX_PROBLEMS)
      .map(({ offset, message }) => `Line ${Math.max(1, lineCounter.linePos(offset).line)}: ${message}`),
  });

  const unreadable =
    encodingProblem(source) ?? syntaxProblem(document, source) ?? misreading(document, source);
  if (unreadable) return refuse([unreadable]);
  const { value, problems } = readSettings(document, source, fileSchema);
  if (problems.length > 0) return refuse(problems);
  const { _extends: base = null, ...settings } = (value ?? {}) as z.input<typeof fileSchema>;
  if (hasDockerConflict(settings)) {
    const docker: unknown = document.get("docker", true);
    return refuse([{ offset: (isNode(docker) && docker.range?.[0]) || 0, message: DOCKER_IS_OPEN }]);
  }
  return { ok: true, settings, base };
}

/** Decodes UTF-8 or UTF-16, drops the byte-order mark, and ends every line with LF. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r\n?/g, "\n");
}

/**
 * Detects the encoding as YAML prescribes: by the byte-order mark, or else by the first character's zero
 * byte.
 */
export function encodingOf([first, second]: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if ((first === 0xfe && second === 0xff) || first === 0) return "utf-16be";
  return (first === 0xff && second === 0xfe) || second === 0 ? "utf-16le" : "utf-8";
}

function encodingProblem(source: string): Problem | null {
  const offset = source.search(/\uFFFD|[^\P{Cc}\t\n]/u);
  return offset < 0
    ? null
    : { offset, message: "This is not plain text in UTF-8 or UTF-16. Save the file as UTF-8." };
}

const QUOTE_IT = "Put a value in quotes if it holds a colon or a bracket, or starts with a symbol.";

const SYNTAX_ADVICE: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "A tab is used to indent. Indent with spaces.",
  MULTIPLE_DOCS: "A second YAML document starts here. Remove the --- line.",
  RESOURCE_EXHAUSTION: "The values are nested too deeply. No setting needs more than four levels.",
};

/** Reports only the first syntax error, because the rest mostly follow from it. */
function syntaxProblem(document: Document, source: string): Problem | null {
  const [error] = document.errors;
  if (!error) return null;
  const invisible = source.replace(/#.*/g, (comment) => " ".repeat(comment.length)).search(INVISIBLE);
  if (invisible >= 0) return { offset: invisible, message: HAS_INVISIBLE };
  if (RUN_TOGETHER.test(source.slice(error.pos[0]))) return { offset: error.pos[0], message: WRITE_COLON };
  const cause = error.message.replace(/\s+/g, " ").slice(0, 120);
  const fallback = `This is not valid YAML (${cause}). Check the indentation and brackets. ${QUOTE_IT}`;
  return { offset: error.pos[0], message: SYNTAX_ADVICE[error.code] ?? fallback };
}

/** Finds a value that YAML misreads unless it is quoted: `! grep x` loses its `!`, and `*.pem` is an alias. */
function misreading(document: Document, source: string): Problem | null {
  let count = 0;
  let problem: Problem | null = null;
  visit(document, {
    Value(_key, node) {
      const slip = isScalar(node) ? scalarSlip(node, source) : null;
      const message = node.tag ? "YAML reads a value that starts with ! as a tag. Put it in quotes." : slip;
      if (message === null) return undefined;
      problem = { offset: node.range?.[0] ?? 0, message };
      return visit.BREAK;
    },
    Alias(_key, alias) {
      const offset = alias.range?.[0] ?? 0;
      if (++count > MAX_ALIASES) {
        problem = { offset, message: `There are more than ${MAX_ALIASES} aliases. Write the values out.` };
      } else if (!alias.resolve(document)) {
        problem = { offset, message: "YAML reads a value that starts with * as an alias. Put it in quotes." };
      }
      return problem ? visit.BREAK : undefined;
    },
  });
  return problem;
}
