import { isAcceptanceTest } from "../../change/acceptance-tests.ts";
import { filesNamedIn } from "../../change/named-files.ts";
import { isProtected } from "../../change/protected.ts";
import { isInScope, isReadOnly } from "../../change/scope.ts";
import { isSensitive } from "../../change/sensitive.ts";
import { describeFindings } from "../../runs/brief.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Assignment } from "../../worker/subject.ts";
import { sliceToWorkOn } from "../model/fix-slice.ts";
import type { Lane } from "../model/lanes.ts";
import { isRequest } from "../model/requests.ts";
import type { Task } from "../model/task.ts";
import { ownerOf } from "./objections.ts";

/** Adds to a lane's scope the files that writers name in its worker's findings, or in their advice for a retry. */
export function admitNamedFiles(
  turn: Turn,
  task: Task,
  lane: Lane,
  { purpose, head, findings }: Assignment,
): void {
  const { state, config } = turn;
  const byWriters = findings.filter(
    (id) => state.findings.get(id)?.source === "writer" || isRequest(state, id),
  );
  const { scope } = sliceToWorkOn(turn, lane, purpose);
  const filesIn = (text: string | null | undefined): string[] =>
    text ? filesNamedIn(text, turn.facts.get("tree", { commit: head })) : [];
  // A finding on a line names that line's file too.
  const found = describeFindings(turn, byWriters)
    .flatMap(({ path, title, detail }) => [path && `\`${path}\``, detail || title])
    .flatMap(filesIn);
  // Advice goes to every lane, so it cannot undo how the plan has shared out the files.
  const advised = state.retries
    .flatMap(({ text }) => filesIn(text))
    .filter((path) => !isReadOnly(path, scope) && !ownerOf(turn, task, lane, [path]));
  // On the light way a worker must ask for a sensitive path, which promotes the task.
  const needsPlan = (path: string): boolean => state.way?.isLight === true && isSensitive(path, config);
  const paths = [...new Set([...found, ...advised])].filter(
    (path) =>
      !isInScope(path, scope) &&
      !isProtected(path, config) &&
      !isAcceptanceTest(state, path) &&
      !needsPlan(path),
  );
  if (paths.length > 0) turn.record("scope.named", { slice: lane.id, paths });
}
