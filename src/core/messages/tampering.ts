import { occasion, type WriteName } from "../ledger/names.ts";
import type { Tampering } from "../ledger/state.ts";
import type { Asking } from "../turn/progress.ts";
import { blocks, link, name, toCopy } from "./format.ts";

/** What is said when someone edits, deletes or hides a comment that awaits an answer. */

export type PostKind = "plan" | "sheet" | "questions";

type Deed = Pick<Tampering, "how" | "by">;

const NOUNS: Readonly<Record<PostKind, string>> = {
  plan: "plan",
  sheet: "acceptance sheet",
  questions: "list of questions",
};

export function whatHappened(kind: PostKind, { how, by }: Deed): string {
  return `The ${NOUNS[kind]} was ${how}${by === null ? "" : ` by ${name(by)}`}`;
}

export function postedAgain(kind: PostKind, deed: Deed): string {
  const instead = kind === "questions" ? "answer in a comment of your own" : "ask for one with `/uat fix`";
  return `> ${whatHappened(kind, deed)}, so here it is again, whole. Only this copy counts.${deed.how === "edited" ? ` An edit makes no change: ${instead}.` : ""}`;
}

/** `url` is that of the new copy, once it is posted. */
export function didNotCount(kind: PostKind, deed: Deed, url: string | undefined): string {
  return `${whatHappened(kind, deed)}, so your comment did not count. Read ${link("the new copy", url)}, and say so again once that is a minute old.`;
}

export function keepsHappening(kind: PostKind, deed: Deed, unposted: WriteName): Asking {
  const advice = blocks(
    `${whatHappened(kind, deed)}, and that was the third copy to be changed. Only a copy that is left alone can be answered. If a bot does this, have it skip Slicewise's comments. Then, to have it posted again:`,
    toCopy("/sw retry"),
  );
  return {
    headline: `Something keeps changing the ${NOUNS[kind]}`,
    ask: { occasion: occasion.tampering(unposted), advice },
  };
}
