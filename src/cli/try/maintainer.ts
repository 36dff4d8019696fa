import { ACCEPT, ANSWER, type Request } from "./inbox.ts";

export interface Comment {
  /** The issue or pull request to post it on. */
  readonly on: number;
  readonly body: string;
}

/** To settle is to agree that there is nothing to build. To stop is to leave the task unfinished. */
export type Move = Comment | "settle" | "stop";

/** Whoever answers Slicewise in a trial. */
export interface Maintainer {
  /** Whether the commands and the agent may run. */
  consents(): Promise<boolean>;
  /** `openPulls` are the places that take a comment, besides the task's issue. */
  respond(request: Request, openPulls: readonly number[]): Promise<Move>;
}

/** A quick accept of a replaced plan or sheet may be turned down once, with a link to the new one. */
const MAX_TRIES = 2;

/** The maintainer of `--yes`, who posts each of `remarks` on the result before accepting it. */
export function agreeingMaintainer(remarks: readonly string[]): Maintainer {
  const unsaid = [...remarks];
  const tries = new Map<Request, number>();
  return {
    consents: async () => true,
    async respond(request) {
      const { kind, number: on } = request;
      if (kind === "nothing") return "settle";
      const remark = kind === "result" ? unsaid.shift() : undefined;
      if (remark !== undefined) return { on, body: remark };

      const tried = tries.get(request) ?? 0;
      if (kind === "stuck" || kind === "stopped" || tried === MAX_TRIES)
        throw new Error("The task needs a person, as it says above. Run without --yes to answer.");
      tries.set(request, tried + 1);
      return { on, body: kind === "questions" ? ANSWER : ACCEPT };
    },
  };
}
