/** Whether the server's store can be read. */

import { nameOf } from "../../core/view/words.ts";
import { isDamage } from "../../store/damage.ts";
import { locate } from "../../store/drivers/location.ts";
import { NoDataFile, readTasks } from "../status/source.ts";
import { messageOf } from "../support/message-of.ts";
import { fail, ok, orElse, skip, type Verdict, warn } from "./verdict.ts";

export async function checkStore(url: string, folder: string): Promise<Verdict | readonly Verdict[]> {
  try {
    const { unreadable } = await readTasks(
      url,
      (store) => store.overview({ skip: 0, take: 0 }, Date.now()),
      folder,
    );
    const problems = unreadable.map((task) => fail(`${nameOf(task)} cannot be read.`, task.problem));
    return orElse(problems, ok("The records of every open task can be read."));
  } catch (error) {
    // The App can be checked from any machine, and before the server's first start.
    if (error instanceof NoDataFile) return skip(error.message);
    const mayBeFarOrNew = locate(url).kind === "postgres" && !isDamage(error);
    return (mayBeFarOrNew ? warn : fail)("The store cannot be read.", messageOf(error));
  }
}
