import { z } from "zod";
import { event } from "./event.ts";

const { string, array, object } = z;

export const lessonSchema = object({
  /** The number of the task that taught the lesson and a count, such as `L12-1`. */
  id: string(),
  text: string(),
  /** The files and directories that the lesson is about. An empty list means the whole repository. */
  paths: array(string()),
});

/**
 * Lessons belong to the repository, so the store also keeps them outside the ledger that holds these events.
 */
export const lessonEvents = [
  event("lessons.learned", { lessons: array(lessonSchema), isGivenUp: z.boolean().optional() }),
  event("lessons.forgotten", { by: string(), ids: array(string()) }),
] as const;

export type Lesson = z.infer<typeof lessonSchema>;
