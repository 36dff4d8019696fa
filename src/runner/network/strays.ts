/** Notices a program that ignores the proxy. The kernel counts, for each network, what had nowhere to go. */

import { closeSync, openSync, readFileSync } from "node:fs";

/** A look-up ends at a closed port if the machine's resolver is on loopback. All else finds no route. */
const COUNTERS = ["OutNoRoutes", "NoPorts"];

/**
 * Call it while bubblewrap's process `pid` runs. Returns a function to call once, when that has ended. The open
 * file keeps the network's counters until then.
 */
export function watchForStrays(pid: number | undefined): () => boolean {
  try {
    const inside = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim();
    const file = openSync(`/proc/${inside}/net/snmp`, "r");
    return () => {
      const rows = readFileSync(file, "utf8")
        .split("\n")
        .map((line) => line.split(" "));
      closeSync(file);
      // Each row of names is followed by a row of numbers.
      return rows.some((names, row) =>
        COUNTERS.some((name) => Number(rows[row + 1]?.[names.indexOf(name)]) > 0),
      );
    };
  } catch {
    // Not every kernel lists a process's children, and this is only a hint.
    return () => false;
  }
}
