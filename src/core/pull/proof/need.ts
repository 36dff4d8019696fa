import { hasTestName, isTestPath } from "../../../ticket/test-paths.ts";
import type { VerifyTicket } from "../../../ticket/ticket.ts";
import { isDocument } from "../../change/source.ts";
import type { Config } from "../../config/schema.ts";
import type { Diff } from "../../model/facts.ts";
import { allOf, namesTests, testCommand } from "../../model/test-command.ts";

/** What a change has to show, going by its paths alone. */

export type Need =
  | { readonly kind: "exempt" | "untested" | "unlisted" | "no-command" }
  | {
      readonly kind: "run";
      readonly proof: NonNullable<VerifyTicket["proof"]>;
      /** Whether the command runs more than the changed tests, so that it may fail on the base without them. */
      readonly isWholeSuite: boolean;
    };

/** These may have a test's name, but no runner takes one as a file to run. */
const DATA = /\.snap$|(?:^|\/)conftest\.py$|(?:^|\/)(?:fixtures|testdata|__fixtures__)\//;
const SCRIPT = /\.(?:[cm]?[jt]sx?|py|rb|php|sh|bash|t|lua)$/;
const HELPER = /(?:^|[/_.-])(?:helpers?|support|utils?|setup|common|mocks?|init|lib)(?:[/_.-]|$)/i;
/** Linux takes a command of 128 KiB. */
const MAX_COMMAND_BYTES = 100_000;

export function needOf({ files, mergeBase, isComplete }: Diff, config: Config): Need {
  if (!isComplete) return { kind: "unlisted" };
  if (files.every(({ path }) => isTestPath(path) || isDocument(path))) return { kind: "exempt" };
  const tests = files.filter(({ path }) => isTestPath(path));
  const written = tests.filter(({ after }) => after !== null).map(({ path }) => path);
  if (written.length === 0) return { kind: "untested" };

  const command = commandFor(written, config);
  if (!command) return { kind: "no-command" };
  const proof = { base: mergeBase, testFiles: tests.map(({ path }) => path), command: command.text };
  return { kind: "run", proof, isWholeSuite: command.isWholeSuite };
}

/** A helper or a fixture does not say which tests use it, so a change of those alone takes the whole suite. */
function commandFor(
  paths: readonly string[],
  { proof: { test }, verify }: Config,
): { text: string; isWholeSuite: boolean } | null {
  if (test !== undefined && !namesTests(test)) return { text: test, isWholeSuite: true };
  const runnable = runnableAmong(paths.filter((path) => !DATA.test(path)));
  const text = test !== undefined && runnable.length > 0 ? testCommand(test, runnable) : null;
  if (text !== null && Buffer.byteLength(text) <= MAX_COMMAND_BYTES) return { text, isWholeSuite: false };
  const [only] = verify;
  return only === undefined ? null : { text: verify.length > 1 ? allOf(verify) : only, isWholeSuite: true };
}

/** Some runners take every script in a test folder. Beside files that are named as tests, the rest are helpers. */
function runnableAmong(paths: readonly string[]): string[] {
  const named = paths.filter(hasTestName);
  return named.length > 0 ? named : paths.filter((path) => SCRIPT.test(path) && !HELPER.test(path));
}
