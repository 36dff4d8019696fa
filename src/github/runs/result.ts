import { z } from "zod";
import { RESULT_FILE, RESULT_VERSION, type Result, resultSchema } from "../../ticket/result.ts";
import { WORKFLOW_FILE } from "../../ticket/ticket.ts";
import { asNewest } from "./older-actions.ts";

/** A result that cannot be used. The message names the cause and the fix, and quotes nothing from the result. */
export class MalformedResult extends Error {}

/** The Action and the server use different result versions, so a retry would not help. */
export class IncompatibleAction extends MalformedResult {}

export const CHECK_WORKFLOW = `Check that only Slicewise's own steps in .github/workflows/${WORKFLOW_FILE} write or upload it.`;

const UPDATE_ACTION = "Run `slicewise init` in this repository, and commit the result to the default branch.";

/** zod reports on every item, so a list of millions of wrong ones would use up the server's memory. */
const MAX_LIST_ITEMS = 10_000;

const envelope = z.looseObject({ version: z.int() });

export function parseResult(bytes: Uint8Array, ticket: string): Result {
  const fields = envelope.safeParse(parseJson(bytes)).data;
  if (!fields) throw new MalformedResult(`${RESULT_FILE} has no version. ${CHECK_WORKFLOW}`);
  if (fields.version !== RESULT_VERSION) {
    const versions = `its result is of version ${fields.version}, and this server reads version ${RESULT_VERSION}`;
    throw new IncompatibleAction(
      fields.version > RESULT_VERSION
        ? `The installed Action is newer than the server: ${versions}. Update the Slicewise server.`
        : `The installed Action is too old: ${versions}. ${UPDATE_ACTION}`,
    );
  }
  if (Object.values(fields).some((value) => Array.isArray(value) && value.length > MAX_LIST_ITEMS)) {
    throw new MalformedResult(
      `${RESULT_FILE} has a list of more than ${MAX_LIST_ITEMS.toLocaleString("en-US")} items. ${CHECK_WORKFLOW}`,
    );
  }

  const parsed = resultSchema.safeParse(fields);
  if (!parsed.success) {
    const faults = parsed.error.issues
      .slice(0, 3)
      .map(({ path, message }) => `${path.join(".")}: ${message}`);
    throw new MalformedResult(
      `${RESULT_FILE} is not a valid result (${faults.join("; ")}). ${UPDATE_ACTION}`,
    );
  }
  if (parsed.data.ticket !== ticket) {
    throw new MalformedResult(`The result is for another ticket than ${ticket}. ${CHECK_WORKFLOW}`);
  }
  return asNewest(parsed.data);
}

function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw new MalformedResult(`${RESULT_FILE} is not valid JSON. ${CHECK_WORKFLOW}`, { cause: error });
  }
}
