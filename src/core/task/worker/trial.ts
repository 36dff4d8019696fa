import type { Trial } from "../../../ticket/ticket.ts";
import type { TicketRecord } from "../../ledger/state.ts";
import type { Turn } from "../../turn/turn.ts";
import { testCommandsOn } from "../model/acceptance-tests.ts";
import { commandsFor, everyTest, testsAmong } from "../model/commands.ts";
import { type Lane, pullOf } from "../model/lanes.ts";
import { isRequest } from "../model/requests.ts";

/** What a worker's job is to try before it reports. An agent's job has no Docker, so it cannot try what needs it. */
export function trialFor(turn: Turn, lane: Lane, ticket: TicketRecord): Trial | undefined {
  if (turn.config.docker) return undefined;
  return {
    commands: [...commandsFor(turn.config, lane, { ownTests: true }), ...testCommandsOn(turn, lane)],
    proof: proofFor(turn, lane, ticket),
  };
}

function proofFor(turn: Turn, lane: Lane, { head, findings }: TicketRecord): Trial["proof"] {
  const { config, state, facts } = turn;
  const { slice } = lane;
  const unnamed = { command: everyTest(config, slice), addsChangedTests: true };
  if (findings.some((id) => isRequest(state, id)))
    return { base: head, testFiles: slice?.testFiles ?? [], ...unnamed };
  if (!slice || slice.exemption !== null) return null;

  const pull = pullOf(turn, lane);
  const { mergeBase: base, files } = pull ? facts.diff(pull.baseHead, head) : { mergeBase: head, files: [] };
  const tests = testsAmong(files, slice);
  if (pull && tests.length === files.length) return null;
  return slice.provingCommand === null
    ? { base, testFiles: tests, ...unnamed }
    : { base, testFiles: slice.testFiles, command: slice.provingCommand, addsChangedTests: false };
}
