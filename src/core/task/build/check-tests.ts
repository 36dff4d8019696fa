import type { FileChange } from "../../../ticket/result.ts";
import { isTestPath } from "../../../ticket/test-paths.ts";
import { standingTests } from "../../change/acceptance-tests.ts";
import { checkChange } from "../../change/check-change.ts";
import { isGenerated } from "../../change/generated.ts";
import { ATTRIBUTES, checkLfs } from "../../change/lfs.ts";
import { pathOf } from "../../change/scope.ts";
import { isSensitive } from "../../change/sensitive.ts";
import { isRunnerSettings } from "../../change/test-settings.ts";
import * as say from "../../messages/tester.ts";
import { foldPath, pathsIn } from "../../model/paths.ts";
import type { WrittenTest } from "../../model/reports.ts";
import { textsAbove } from "../../runs/workspace.ts";
import type { Turn } from "../../turn/turn.ts";
import { isFinished, lanesOf } from "../model/lanes.ts";

/** What the tester may hand in. */

interface Submission {
  readonly head: string;
  readonly asked: readonly string[];
  readonly tests: readonly WrittenTest[];
  readonly changes: readonly FileChange[];
}

/** The files that the plan gives to builders by name, and those of acceptance tests that stand or have merged. */
export function takenPaths({ state, situation }: Turn): string[] {
  const planned = (state.adopted?.plan.slices ?? []).flatMap(({ scope, testFiles }) => [
    ...scope,
    ...testFiles,
  ]);
  const merged = state.acceptanceTests.filter(
    ({ withdrawn, lanes }) =>
      !withdrawn &&
      lanesOf(situation.number, state).some((lane) => lanes.has(lane.id) && isFinished(state, lane)),
  );
  const written = [...standingTests(state), ...merged].flatMap(({ files }) => files.map(({ path }) => path));
  return [...new Set([...planned.map(pathOf), ...written])].filter((path) => !path.endsWith("/"));
}

/** Every reason not to take the tester's work, each worded for the tester. */
export function checkTests(turn: Turn, submission: Submission): string[] {
  const { head, tests, changes } = submission;
  const { config, facts } = turn;
  const tree = facts.get("tree", { commit: head });
  const paths = changes.map(({ path }) => path);
  const listed = tests.flatMap(({ files }) => files);
  const taken = new Set(takenPaths(turn).map(foldPath));

  const faultOf = ({ path, action }: FileChange): string[] => {
    if (action === "delete" || tree.entries.has(path)) return [say.notNew(path)];
    // A runner loads its settings for other tests too, and no worker could change them.
    const affectsOthers = isSensitive(path, { sensitive: [] }) || isRunnerSettings(path);
    if (!isTestPath(path) || affectsOthers || isGenerated(path, config)) return [say.notATest(path)];
    if (taken.has(foldPath(path))) return [say.pathIsTaken(path)];
    return listed.filter((file) => file === path).length === 1 ? [] : [say.notListedOnce(path)];
  };
  return [
    ...changes.flatMap(faultOf),
    ...listed.filter((path) => !paths.includes(path)).map(say.notWritten),
    ...reportFaults(turn, submission),
    ...checkChange({ changes, scope: paths, config, tree }),
    ...checkLfs(changes, tree, textsAbove(turn, tree, ATTRIBUTES, paths)),
  ];
}

/** A result is found by its command, so no two tests share one, and none is a command that runs anyway. */
function reportFaults({ state, config }: Turn, { asked, tests }: Submission): string[] {
  const { criteria = [], cases, slices = [] } = state.adopted?.plan ?? {};
  const inUse = [
    ...config.verify,
    ...slices.map(({ provingCommand }) => provingCommand),
    ...[...criteria, ...(cases ?? []), ...standingTests(state)].map(({ command }) => command),
  ];
  return tests.flatMap(({ criterion, command }, index) => {
    const earlier = tests.slice(0, index);
    if (!asked.includes(criterion) || earlier.some((other) => other.criterion === criterion))
      return [say.notAskedFor(criterion, asked)];
    const isShared = inUse.includes(command) || earlier.some((other) => other.command === command);
    const runsBuilders = slices.some(({ testFiles }) =>
      pathsIn(command).some((path) => testFiles.includes(path)),
    );
    return isShared || runsBuilders ? [say.commandIsShared(criterion)] : [];
  });
}
