/** The settings that set-up actions leave in folders which commands cannot see. */

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Job, Variables } from "../support/job.ts";

/** A placeholder is `${NAME}` for npm, and `${env.NAME}` for Maven. */
const PLACEHOLDER = /^\$\{[\w.]+\}$/;
/** A plain address has no room for a user name, a password or a query. */
const PLAIN_ADDRESS = /^https?:\/\/[\w.:/~%+-]+$/;
const NPM_ADDRESSES = /^(@[\w.-]+:)?registry$/;
const MAVEN_NAMES = /^(id|name|mirrorOf|activeProfile|username|layout|type|version|vendor|jdkHome)$/;

/** Carries over the file that setup-node writes for `registry-url`. Returns the variables that it needs. */
export async function carryNpmSettings(job: Job, home: string): Promise<Variables> {
  const source = job.env.NPM_CONFIG_USERCONFIG;
  const isCarried = source && (await carry(job, source, join(home, ".npmrc"), isPlainNpmrc));
  // Yarn refuses a file that names a variable which is not set.
  return isCarried ? { NODE_AUTH_TOKEN: "" } : {};
}

/** Carries over the files that setup-java writes. */
export async function carryMavenSettings(job: Job, home: string): Promise<void> {
  if (!job.env.HOME) return;
  for (const file of [".m2/settings.xml", ".m2/toolchains.xml"]) {
    await carry(job, join(job.env.HOME, file), join(home, file), isPlainXml);
  }
}

async function carry(
  job: Job,
  from: string,
  to: string,
  isPlain: (text: string) => boolean,
): Promise<boolean> {
  const text = await readFile(from, "utf8").catch(() => null);
  if (text === null) return false;
  if (!isPlain(text)) {
    job.log(
      `Commands do not get ${from}, since it may hold a credential. Let it name a variable in place of each value, or write the file in \`setup\`.`,
    );
    return false;
  }
  await mkdir(dirname(to), { recursive: true });
  // `setup` may append a line.
  await writeFile(to, `${text.trimEnd()}\n`);
  return true;
}

function isPlainNpmrc(text: string): boolean {
  return (text.match(/\S.*/g) ?? []).every((line) => {
    const [key = "", ...rest] = line.split("=");
    const value = rest.join("=").trim();
    return (
      !/^[#;]/.test(key) && isHarmless(value, NPM_ADDRESSES.test(key.trim()) && PLAIN_ADDRESS.test(value))
    );
  });
}

/** A comment or a CDATA section could hold anything. */
function isPlainXml(text: string): boolean {
  const values = [...text.matchAll(/<([^<>]*)>\s*([^<\s][^<]*)/g)];
  return (
    !text.includes("<!") &&
    values.every(([, tag = "", value = ""]) =>
      isHarmless(value.trim(), MAVEN_NAMES.test(tag) || (tag === "url" && PLAIN_ADDRESS.test(value.trim()))),
    )
  );
}

function isHarmless(value: string, isKnownSetting: boolean): boolean {
  return isKnownSetting || value === "true" || value === "false" || PLACEHOLDER.test(value);
}
