import { LineCounter, parseDocument, visit, type Document, type YAMLError } from "yaml";
import { readSettings, type Problem } from "./read-settings.ts";
import { configSchema, type Config } from "./schema.ts";

export const MAX_CONFIG_BYTES = 32 * 1024;
const MAX_ALIASES = 100;
const MAX_PROBLEMS = 20;

type ParsedConfig = { ok: true; config: Config } | { ok: false; problems: string[] };

/** Reads `.github/slicewise.yml`. Each problem is one line of plain text, which may quote the file. */
export function parseConfig(bytes: Uint8Array): ParsedConfig {
  if (bytes.length > MAX_CONFIG_BYTES) {
    const problem = `The file is larger than ${MAX_CONFIG_BYTES / 1024} KiB. Move long commands into scripts.`;
    return { ok: false, problems: [problem] };
  }
  const source = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false, uniqueKeys: false });
  const refuse = (problems: readonly Problem[]): ParsedConfig => ({
    ok: false,
    problems: problems
      .slice(0, MAX_PROBLEMS)
      .map(({ offset, message }) => `Line ${Math.max(1, lineCounter.linePos(offset).line)}: ${message}`),
  });

  const unreadable = encodingProblem(source) ?? syntaxProblem(document, source) ?? symbolProblem(document);
  if (unreadable) return refuse([unreadable]);
  const { value, problems } = readSettings(document, configSchema);
  return problems.length > 0 ? refuse(problems) : { ok: true, config: configSchema.parse(value ?? {}) };
}

function encodingProblem(source: string): Problem | null {
  const offset = source.search(/\uFFFD|[^\P{Cc}\t\n]/u);
  return offset < 0 ? null : { offset, message: "This is not plain UTF-8 text. Save the file as UTF-8." };
}

const QUOTE_IT = "Put a value in quotes if it holds a colon or starts with a symbol.";

const SYNTAX_ADVICE: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "A tab is used to indent. Indent with spaces.",
  MULTIPLE_DOCS: "A second YAML document starts here. Remove the --- line.",
  RESOURCE_EXHAUSTION: "The values are nested too deeply. No setting needs more than four levels.",
};

/** Only the first, because the rest mostly follow from it. */
function syntaxProblem(document: Document, source: string): Problem | null {
  const [error] = document.errors;
  if (!error) return null;
  const offset = source.indexOf("\u00A0");
  if (offset >= 0) return { offset, message: "There is a no-break space. Type an ordinary space instead." };
  const cause = error.message.replace(/\s+/g, " ").slice(0, 120);
  const fallback = `This is not valid YAML (${cause}). Check the indentation and brackets. ${QUOTE_IT}`;
  return { offset: error.pos[0], message: SYNTAX_ADVICE[error.code] ?? fallback };
}

/** Unquoted, the command `! grep x` would silently lose its `!`, and the glob `*.pem` would be an alias. */
function symbolProblem(document: Document): Problem | null {
  let count = 0;
  let problem: Problem | null = null;
  visit(document, {
    Value(_key, node) {
      if (node.tag === undefined) return undefined;
      const message = "YAML reads a value that starts with ! as a tag. Put it in quotes.";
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
