import { defusingHolds, quotingSilences, readsSoundly, WRITERS } from "./properties.ts";

/** The first byte picks the writer, and the rest is the comment. */
export function fuzz(data: Buffer) {
  const choice = data[0] ?? 0;
  const writer = WRITERS[choice % WRITERS.length] ?? { author: "maintainer", kind: "review" };
  const body = data.subarray(1).toString();
  readsSoundly(writer, body);
  quotingSilences(writer, body);
  if (choice >= 192) defusingHolds(body, choice % 2 ? 200 : 5000);
}
