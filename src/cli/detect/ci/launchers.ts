/** The program that a command line really runs. */

import { posix } from "node:path";

/** Each of these launchers runs the program that follows its own options. */
const RUNNER =
  /^(?:env|time|exec|command|nice|xvfb-run|cross-env|dotenv|nyc|c8|npx|pnpx|bunx|uvx|retry|timeout(?: -\S+)* \d\S*|(?:npm|pnpm|yarn|bundle|composer(?: global)?) (?:exec|dlx)|bun x|(?:uv|uv tool|poetry|pdm|pipenv|pipx|pixi|rye|coverage|dotnet tool) run|go tool|go run(?= \S+\.\S+\/)|python[\d.]*(?= (?:-\S+ |-[WX] \S+ )*-\w*m )|php(?= (?:-d ?\S+ )*\S*(?:vendor\/|\.phar|artisan|bin\/|tools\/))) /;
const OPTION_WITH_VALUE =
  /^(-[dpWXe]|--(with(-editable|-requirements)?|(only-|no-)?group|extra|python|from|spec|package|project|directory|source|rcfile|reporter|env-file|resolution))$/;

/** The words of the program itself, past variables, launchers such as `npx`, folders and versions. */
export function unwrap(call: readonly string[]): string[] {
  const words = call.slice(0, 100);
  for (;;) {
    while (/^\w+=/.test(words[0] ?? "")) words.shift();
    const name = posix.basename(words[0] ?? "");
    const runner = RUNNER.exec([name, ...words.slice(1)].join(" "))?.[0];
    if (!runner) return words;
    words.splice(0, runner.trim().split(" ").length);
    while (words[0]?.startsWith("-")) words.splice(0, OPTION_WITH_VALUE.test(words[0]) ? 2 : 1);
  }
}

/** The line starts with the program's bare name, and has no toolchain such as `+nightly`. */
export function lineOf([program = "", ...args]: readonly string[]): string {
  const name = posix.basename(program.replace(/(?<=.)(@[^/]*|==.*|\.(phar|m?js))$/, ""));
  return [name, ...args.filter((arg) => !/^\+\w/.test(arg))].join(" ").slice(0, 500);
}
