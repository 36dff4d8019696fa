import { writeFileSync } from "node:fs";
import { defusingHolds, quotingSilences, readsSoundly, WRITERS } from "./properties.ts";
import { WORDS } from "./words.ts";

export { WRITERS };

const deadline = Date.now() + Number(process.env.FUZZ_SECONDS) * 1000;

/** The fuzzer has no dictionary, so a byte that is not valid UTF-8 stands for one of our fragments. */
function decode(bytes: Buffer) {
  return bytes.toString("latin1").replace(/[\xC2-\xF4][\x80-\xBF]{1,3}|[\x80-\xFF]/g, (sequence) => {
    if (sequence.length > 1) return Buffer.from(sequence, "latin1").toString();
    return WORDS[sequence.charCodeAt(0) % WORDS.length] ?? "";
  });
}

/** The first byte picks the writer, and the rest is the comment. */
export function fuzz(data: Buffer) {
  // Nor has it a time limit.
  if (Date.now() > deadline) {
    writeFileSync("finished", "");
    process.exit(0);
  }
  const choice = data[0] ?? 0;
  const writer = WRITERS[choice] ?? { author: "maintainer", kind: "review" };
  const body = decode(data.subarray(1));
  try {
    readsSoundly(writer, body);
    quotingSilences(writer, body);
    if (choice >= 128) defusingHolds(body, choice % 2 ? 60 : 5000);
  } catch (error) {
    console.error(`Failed on ${JSON.stringify({ ...writer, body })}`);
    throw error;
  }
}
