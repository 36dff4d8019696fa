import { z } from "zod";
import * as stored from "../shapes.ts";
import { event } from "./event.ts";

const { string, int, array } = z;

export const steeringEvents = [
  event("comment.handled", {
    commentId: string(),
    by: string(),
    commands: array(string()),
    /** Set if the comment draws a post from Slicewise, to which its author could reply in turn. */
    isExchange: z.boolean().optional(),
  }),
  /** Marks something that must take effect only once, such as a label event, as dealt with. */
  event("item.seen", { id: string() }),
  event("wait.started", { occasion: stored.occasion }),
  event("wait.ended", { occasion: stored.occasion }),
  event("retry.requested", { by: string(), text: string() }),
  event("budget.rounds-set", { by: string(), rounds: z.union([int(), z.literal("unlimited")]) }),
  event("budget.usd-set", { by: string(), usd: z.number() }),
  /** `restartsPlan` is set if a plan was being written for the old limit. */
  event("size.set", { by: string(), lines: int(), restartsPlan: z.boolean() }),
] as const;
