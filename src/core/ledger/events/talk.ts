import { z } from "zod";
import * as stored from "../shapes.ts";
import { event } from "./event.ts";

const { string, int, boolean, object } = z;

/** An inquiry is a writer's comment that addresses Slicewise, and that an agent is to answer. */
export const talkEvents = [
  event("inquiry.opened", {
    commentId: string(),
    by: string(),
    url: string(),
    /** The issue or pull request that the comment is on. */
    on: int(),
    /** The writer's own words, as GitHub draws them. */
    text: string(),
    /** The pull request that the comment is about, if any, and the commit that the agent reads. */
    pull: int().nullable(),
    head: string(),
    /** The issue or pull request as the writer saw it. It is null on a task, which has its own request. */
    description: object({ title: string(), body: string() }).nullable(),
  }),
  event("inquiry.answered", {
    commentId: string(),
    /** `isRequest` is null if the agent did not say. */
    report: stored.research.pick({ answer: true, places: true }).extend({ isRequest: boolean().nullable() }),
  }),
  /** The writer has been given the answer, or the reason why there is none. */
  event("inquiry.closed", { commentId: string() }),
] as const;
