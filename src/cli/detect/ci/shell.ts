/** Shell text, cut into the statements that can run apart and the programs that each calls. */

import { forEachChild, parse, type SyntaxNode } from "unbash";

export interface Call {
  /** The words have lost their quotes. Variables are not expanded. */
  readonly words: readonly string[];
  /** Whether the call runs only under some condition, such as in an `if` or a function. */
  readonly isConditional: boolean;
}

export interface Statement {
  readonly text: string;
  /**
   * A `command` is one program, whose words are the first call's. A `state` changes the shell for the statements
   * after it, and so does a program in the `background`.
   */
  readonly form: "command" | "compound" | "state" | "background";
  readonly calls: readonly Call[];
  /** Whether the statement's failure is ignored, as by `|| true`. */
  readonly mayFail: boolean;
}

const STATE = /^(export|source|\.|unset|ulimit|umask|shopt|eval|declare|readonly|pushd|popd|cd|set)$/;

/** Statements that read each other's exit status mean something only together. */
const ENTANGLED = /\$\?|\bset \+e|\btrap |PIPESTATUS/;

/** Returns null if the text is not bash. */
export function statementsOf(source: string): Statement[] | null {
  const script = parse(source);
  if (script.errors?.length) return null;
  const forms = script.commands.map(({ command }) =>
    command.type === "Command" && !command.name ? "assignment" : command.type,
  );
  const isProgram =
    forms.includes("Function") ||
    (forms.includes("assignment") && forms.some((form) => /If|For|While|Case/.test(form)));
  // Such a script stays whole: its statements share variables, or a here-document's body lies outside them.
  if (isProgram || ENTANGLED.test(source) || /<<(?!<)/.test(source)) {
    return [{ text: source.trim(), form: "compound", calls: callsIn(script), mayFail: false }];
  }
  return script.commands.flatMap(({ command, background }): Statement[] => {
    const isChain = command.type === "AndOr" && command.operators.every((operator) => operator === "&&");
    // A chain that starts with a test is a condition.
    const splits = isChain && !background && !/^(\[|test |command |which )/.test(source.slice(command.pos));
    return (splits ? command.commands : [command]).map((node) => {
      const text = source
        .slice(node.pos, node.end)
        .replace(/[ \t]*\\\n\s+/g, " ")
        .replaceAll("\\\n", "");
      const mayFail = /\|\| *(true|:|exit 0|echo [^;&|]*)$/.test(text);
      return { text, form: background ? "background" : formOf(node), calls: callsIn(node), mayFail };
    });
  });
}

/** Every call in a script, in order. The parser makes what it can of a text that is not bash. */
export function callsOf(source: string): Call[] {
  return callsIn(parse(source));
}

function formOf(node: SyntaxNode): Statement["form"] {
  if (node.type !== "Command") return "compound";
  return !node.name || STATE.test(node.name.value) ? "state" : "command";
}

function callsIn(top: SyntaxNode): Call[] {
  const calls: Call[] = [];
  const visit = (node: SyntaxNode, isConditional: boolean): void => {
    if (node.type === "Command" && node.name) {
      const args = node.args.map((arg) => (arg.type === "Word" ? arg.value : arg.text));
      calls.push({ words: [node.name.value, ...args], isConditional });
    }
    const branches =
      ["If", "Case", "Function"].includes(node.type) ||
      (node.type === "AndOr" && node.operators.includes("||"));
    forEachChild(node, (child) => {
      const isFirst = node.type === "AndOr" && child === node.commands[0];
      visit(child, isConditional || (branches && !isFirst));
    });
  };
  visit(top, false);
  return calls;
}
