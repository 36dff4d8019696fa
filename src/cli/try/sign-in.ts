/** How a trial's agents sign in: with the person's own variables, in place of a repository's secrets. */

import { parse } from "yaml";
import { packagedFile, WORKFLOW_PATH } from "../installation.ts";
import type { SignIn } from "../site.ts";

/** The secrets and variables that the workflow reads, as far as `env` has them. Nothing else is taken. */
export async function signInFrom(env: NodeJS.ProcessEnv): Promise<SignIn & { secretNames: string[] }> {
  // Through the parser, so that a name in a comment does not count.
  const workflow = JSON.stringify(parse(await packagedFile(WORKFLOW_PATH)));
  const namesIn = (context: string): string[] =>
    [...new Set(workflow.match(new RegExp(`(?<=\\b${context}\\.)\\w+`, "g")))].filter(
      // GitHub reserves the prefix, and a person's own GITHUB_TOKEN is not for the stand-in.
      (name) => !name.startsWith("GITHUB_"),
    );
  const valuesOf = (names: readonly string[]): Record<string, string> =>
    Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
  const secretNames = namesIn("secrets");
  return { secrets: valuesOf(secretNames), variables: valuesOf(namesIn("vars")), secretNames };
}
