import { existsSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { InvalidArgumentError, Option } from "commander";
import { shellQuote } from "./shell-quote.ts";

const SHELL_WORD = /(?:[^\s"'\\;&|<>()]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+/g;
const PLAIN_WORD = /^(?:"([^"$`\\]+)"|'([^']+)'|([^"'$`\\]+))$/;

export function agentCommandOption(): Option {
  return new Option(
    "--agent-command <command>",
    "a custom agent for every role; the files that it names are found from this folder",
  ).argParser((command) => {
    if (command.trim() === "") throw new InvalidArgumentError('Give a command, such as "node my-agent.mjs".');
    return anchorPaths(command, process.cwd());
  });
}

/**
 * An agent runs in a checkout elsewhere, but whoever types `node my-agent.mjs` means the file in front of
 * them. So each word that names a file in `folder` becomes an absolute path.
 */
export function anchorPaths(command: string, folder: string): string {
  return command.trim().replace(SHELL_WORD, (word, offset: number) => {
    const path = PLAIN_WORD.exec(word)?.slice(1).join("");
    if (!path || isAbsolute(path)) return word;
    const absolute = resolve(folder, path);
    if (!existsSync(absolute)) return word;
    // With no slash, a first word is found on the PATH, and a directory's name is likely a subcommand.
    const isPath = path.includes("/") || (offset > 0 && statSync(absolute).isFile());
    return isPath ? shellQuote(absolute) : word;
  });
}
