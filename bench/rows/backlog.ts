import assert from "node:assert/strict";
import { HOUR, MINUTE, SECOND } from "../../src/core/model/time.ts";
import { atMost, type Figure, range } from "../rig/figures.ts";
import { Repository } from "../rig/repository.ts";
import { type AppRequest, Rig } from "../rig/rig.ts";

const BACKLOG = 3000;
/** While the backlog is being read, when it has its usual share of the hour, and around the hour's limit. */
const MOMENTS = [30 * SECOND, 6 * MINUTE, 54 * MINUTE, 62 * MINUTE];
/** GitHub's limits hold for people too, so each opens only this many pull requests. */
const PULLS_PER_AUTHOR = 50;
const GATE = "slicewise / gate";

interface Wait {
  readonly writes: number;
  readonly seconds: number;
}

export interface BehindBacklog {
  /** The longest waits: to close a green gate, for a new pull request's gate, and for a command's answer. */
  readonly closing: Wait;
  readonly gate: Wait;
  readonly command: Wait;
  readonly refusals: number;
  /** The checks that the backlog got, in order. */
  readonly checks: readonly { readonly pull: number; readonly name: string }[];
}

/** Installs the App on old pull requests, every fifth with a BLOCKER. At each moment, people then use it. */
export async function waitBehindBacklog(
  size: number,
  checkRunsAreContent: boolean,
  moments: readonly number[] = MOMENTS,
): Promise<BehindBacklog> {
  let repository!: Repository;
  const old = new Map<string, number>();
  await using rig = await Rig.start({
    time: "paced",
    answers: { checkRunsAreContent },
    async prepare(empty) {
      repository = await Repository.create(empty);
      for (const index of range(size)) {
        const pull = await repository.openPull(
          repository.as(`author-${Math.floor(index / PULLS_PER_AUTHOR)}`),
        );
        old.set(repository.headOf(pull), pull);
        if (index % 5 === 0) await repository.comment(pull, "BLOCKER: it loses words");
        empty.clock.advance(MINUTE);
      }
      empty.clock.advance(HOUR);
    },
  });
  const start = rig.clock.now();
  const writes: AppRequest[] = [];
  let refusals = 0;
  rig.listen((request) => {
    if ([403, 422, 429].includes(request.status)) refusals++;
    else if (request.isWrite) writes.push(request);
  });

  /** Counts the writes from the start of `act` until the one that it calls for. */
  async function waitFor(
    act: () => Promise<unknown>,
    isAwaited: (write: AppRequest) => boolean,
  ): Promise<Wait> {
    const [before, since] = [writes.length, rig.clock.now()];
    const ahead = (): number => writes.slice(before).findIndex(isAwaited);
    await act();
    await rig.wait(HOUR, () => ahead() >= 0);
    assert.ok(ahead() >= 0, "The write should have come within the hour.");
    return { writes: ahead(), seconds: (rig.clock.now() - since) / SECOND };
  }

  const waits: Record<"closing" | "gate" | "command", Wait[]> = { closing: [], gate: [], command: [] };
  for (const moment of moments) {
    await rig.wait(start + moment - rig.clock.now());
    let pull = 0;
    const isGate = (conclusion: string) => (write: AppRequest) => {
      const check = checkIn(write);
      return (
        check.name === GATE && check.head_sha === repository.headOf(pull) && check.conclusion === conclusion
      );
    };
    waits.gate.push(await waitFor(async () => (pull = await repository.openPull()), isGate("success")));
    await rig.wait(10 * SECOND);
    const isAnswer = ({ route = "" }: AppRequest): boolean => route.endsWith("/comments");
    waits.command.push(await waitFor(() => repository.comment(pull, "/sw help"), isAnswer));
    await rig.wait(10 * SECOND);
    waits.closing.push(await waitFor(() => repository.comment(pull, "BLOCKER: no"), isGate("failure")));
  }

  const checks = writes.map(checkIn).flatMap(({ head_sha: sha = "", name = "" }) => {
    const pull = old.get(sha);
    return pull === undefined ? [] : [{ pull, name }];
  });
  const { closing, gate, command } = waits;
  return { closing: longest(closing), gate: longest(gate), command: longest(command), refusals, checks };
}

function checkIn({ requestBody }: AppRequest): { name?: string; head_sha?: string; conclusion?: string } {
  return requestBody ?? {};
}

function longest(waits: readonly Wait[]): Wait {
  return {
    writes: Math.max(...waits.map(({ writes }) => writes)),
    seconds: Math.max(...waits.map(({ seconds }) => seconds)),
  };
}

export async function backlog(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const areContent of [false, true]) {
    const { closing, gate, command, refusals, checks } = await waitBehindBacklog(BACKLOG, areContent);
    const setting = `behind a backlog of 3,000, where check runs are ${areContent ? "" : "not "}content`;
    const figure = (what: string, { writes, seconds }: Wait, most: number): Figure => ({
      measure: `${what}, ${setting}`,
      unit: "writes ahead",
      value: writes,
      counts: { s: seconds },
      target: atMost(most, writes),
    });
    figures.push(
      figure("Closing a green gate", closing, 2),
      figure("A new pull request's gate", gate, 10),
      figure("A command", command, 10),
      {
        measure: `The first hour ${setting}`,
        unit: "refusals",
        value: refusals,
        counts: { "checks for the backlog": checks.length },
        target: atMost(Number(areContent), refusals),
      },
    );
  }
  return figures;
}
