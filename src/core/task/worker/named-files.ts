import { filesNamedIn } from "../../change/named-files.ts";
import { isProtected } from "../../change/protected.ts";
import { isInScope } from "../../change/scope.ts";
import { describeFindings } from "../../runs/brief.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Assignment } from "../../worker/subject.ts";
import { sliceToWorkOn } from "../model/fix-slice.ts";
import type { Lane } from "../model/lanes.ts";
import { isRequest } from "../model/requests.ts";

/** Adds to a lane's scope the files that writers name in its worker's findings, or in their advice for a retry. */
export function admitNamedFiles(turn: Turn, lane: Lane, { purpose, head, findings }: Assignment): void {
  const { state, config } = turn;
  const byWriters = findings.filter(
    (id) => state.findings.get(id)?.source === "writer" || isRequest(state, id),
  );
  const texts = [
    // A finding on a line names that line's file too.
    ...describeFindings(turn, byWriters).flatMap(({ path, title, detail }) => [
      path && `\`${path}\``,
      detail || title,
    ]),
    ...state.retries.map(({ text }) => text),
  ];
  const named = texts.flatMap((text) =>
    text ? filesNamedIn(text, turn.facts.get("tree", { commit: head })) : [],
  );
  const { scope } = sliceToWorkOn(turn, lane, purpose);
  const paths = [...new Set(named)].filter((path) => !isInScope(path, scope) && !isProtected(path, config));
  if (paths.length > 0) turn.record("scope.named", { slice: lane.id, paths });
}
