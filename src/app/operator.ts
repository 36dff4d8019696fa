/** What `slicewise backup` and `slicewise status` may ask of a server that holds the data file. */

import type { Board } from "../dashboard/board.ts";
import { writeBackup } from "../store/backup.ts";
import { type Route, serveControl } from "./control.ts";
import type { Ports } from "./support/ports.ts";

/** Gives the function that closes it. The server is of more use without it than not at all. */
export async function openControl(
  dataFile: string,
  board: Board,
  { store, clock, report }: Pick<Ports, "store" | "clock" | "report">,
): Promise<() => Promise<void>> {
  const routes: Record<string, Route> = {
    async "/backup"(response, { scratch }) {
      // From a copy, so that a slow reader holds up no webhook.
      await store.copyTo(scratch);
      await writeBackup(scratch, response);
    },
    async "/overview"(response, { query }) {
      const range = { skip: Number(query.get("skip")), take: Number(query.get("take")) };
      response.end(JSON.stringify(await board.overview(range, clock.now())));
    },
    async "/find"(response, { query }) {
      const found = await board.find(Number(query.get("number")), query.get("repository") ?? undefined);
      response.end(JSON.stringify(found));
    },
  };
  try {
    return await serveControl({ dataFile, report, routes });
  } catch (error) {
    report(
      error,
      "opening the socket for `slicewise backup` and `status`, which will work only once the server has stopped",
    );
    return async () => {};
  }
}
