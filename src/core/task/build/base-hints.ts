import type { CommandRun } from "../../../ticket/result.ts";
import * as say from "../../messages/hints.ts";
import type { Sandbox } from "../../prompts/contexts.ts";

/** These patterns spot why a commit that passes the repository's own CI may fail in a workspace. */

const NO_HISTORY =
  /shallow (?:clone|repository|checkout)|is shallow|no names found, cannot describe|no tags can describe|unknown revision|(?:bad|invalid) (?:revision|object|symmetric difference)|not a valid (?:object|commit) name|no merge base|unable to detect version|no (?:git )?tags? (?:were )?found|fetch-depth|--unshallow/i;
const NO_DOCKER =
  /docker daemon|docker\.sock|valid docker environment|container runtime|docker(?:-compose)?: (?:command )?not found|spawn docker ENOENT/i;
const NO_SERVICE =
  /ECONNREFUSED|connection refused|could not connect to server|can't (?:connect to|reach) .{0,30}server/i;
const READ_ONLY = /read-only file system|EROFS|"no new privileges" flag/i;
const REFUSED = /Slicewise restricts this job's network/;
const COMMAND_NOT_FOUND = 127;

const SERVICES: readonly (readonly [name: string, sign: RegExp])[] = [
  ["PostgreSQL", /\b5432\b/],
  ["MySQL", /\b3306\b/],
  ["Redis", /\b6379\b/],
  ["MongoDB", /\b27017\b/],
  ["RabbitMQ", /\b5672\b/],
  ["Elasticsearch", /\b9200\b/],
];

/**
 * One Markdown paragraph for each setting that may fix these runs. Hints that the output supports come first.
 */
export function baseHints(runs: readonly CommandRun[], sandbox: Omit<Sandbox, "minutes">): string[] {
  const { checkout, submodules, lfsPatterns, verifiesWithDocker, network } = sandbox;
  const failed = runs.filter(({ exitCode }) => exitCode !== 0);
  const text = failed.map(({ output }) => output).join("\n");
  const needsDocker = NO_DOCKER.test(text);
  const lacksSubmodules = submodules.length > 0 && !checkout.submodules;
  const lacksLfs = lfsPatterns.length > 0 && !checkout.lfs;

  const seen = [
    failed.some(({ timedOut }) => timedOut) && say.TIME,
    checkout.history === "recent" && NO_HISTORY.test(text) && say.HISTORY,
    needsDocker && !verifiesWithDocker && say.DOCKER,
    !needsDocker && NO_SERVICE.test(text) && say.service(SERVICES.find(([, sign]) => sign.test(text))?.[0]),
    !needsDocker && failed.some(({ exitCode }) => exitCode === COMMAND_NOT_FOUND) && say.PROGRAM,
    READ_ONLY.test(text) && say.READ_ONLY,
  ];
  // A missing submodule or LFS file fails without naming its cause, so those hints ignore the output.
  const hints = [...seen, lacksSubmodules && say.submodules(submodules), lacksLfs && say.LFS];
  // So does a test that the proxy upsets.
  if (network && !seen.some(Boolean) && !REFUSED.test(text)) hints.push(say.PROXIED);
  return hints.filter((hint) => hint !== false);
}
