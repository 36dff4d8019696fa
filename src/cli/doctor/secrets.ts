import type { Config } from "../../core/config/schema.ts";
import { isWithheld } from "../../runner/isolation/environment.ts";
import { CONFIG_PATH } from "../support/installation.ts";
import { type Verdict, warn } from "./verdict.ts";
import type { Job } from "./workflow-file.ts";

const FROM_A_SECRET = /\$\{\{(?:(?!\}\})[^])*(?<![\w.-])secrets\s*[.[]/i;

/** GitHub masks a secret in the log alone, so the log looks clean while the result holds the value. */
export function unmarkedSecrets(jobs: readonly Job[], { env, secrets }: Config): Verdict[] {
  const names = env
    .filter((name) => !secrets.includes(name) && !isWithheld(name))
    .filter((name) => jobs.some((job) => FROM_A_SECRET.test(job.env[name] ?? "")));
  if (names.length === 0) return [];
  return [
    warn(
      `The workflow fills ${names.join(", ")} from a secret, but what \`env\` lists is not masked in results, comments or prompts.`,
      `In ${CONFIG_PATH}, move ${names.length > 1 ? "them" : "it"} from \`env\` to:\nsecrets: [${[...secrets, ...names].join(", ")}]`,
    ),
  ];
}
