import { z } from "zod";
import type { Projection } from "../../core/model/effects.ts";
import { labelStyle } from "../../core/model/labels.ts";
import { type Context, REPO } from "../client/context.ts";
import { isInvalid, nullOn } from "../client/failures.ts";
import type { WriteKind } from "../limits/pace.ts";
import { rememberOwnSuite } from "../snapshot/own-suites.ts";

const checkReply = z.object({ check_suite: z.object({ id: z.int() }).nullish() });

type Of<Kind extends Projection["kind"]> = Extract<Projection, { kind: Kind }>;

/** What sending a projection takes from GitHub's limits. */
export function kindOfProjection(projection: Projection): WriteKind {
  if (projection.kind === "check") return projection.pendingId === null ? "check" : "change";
  return projection.kind === "labels" && projection.add.length > 0 ? "creation" : "change";
}

export async function project(context: Context, projection: Projection): Promise<void> {
  switch (projection.kind) {
    case "check":
      return showCheck(context, projection);
    case "labels":
      return setLabels(context, projection);
    case "edit-comment": {
      const params = { ...context.at, id: projection.commentId, body: projection.body };
      await context.api.write(z.unknown(), `PATCH ${REPO}/issues/comments/{id}`, params);
    }
  }
}

async function showCheck(
  context: Context,
  { sha, check, detailsUrl, pendingId }: Of<"check">,
): Promise<void> {
  const { api, at } = context;
  const fields = {
    ...at,
    name: check.name,
    details_url: detailsUrl,
    output: { title: check.title, summary: check.summary },
    ...(check.state === "pending"
      ? { status: "in_progress" }
      : { status: "completed", conclusion: check.state }),
  };
  const { check_suite: suite } = await (pendingId === null
    ? api.write(checkReply, `POST ${REPO}/check-runs`, { ...fields, head_sha: sha })
    : api.write(checkReply, `PATCH ${REPO}/check-runs/{id}`, { ...fields, id: pendingId }));
  if (suite) rememberOwnSuite(context, suite.id);
}

async function setLabels(context: Context, { issue, add, remove }: Of<"labels">): Promise<void> {
  const { api } = context;
  const at = { ...context.at, issue };
  for (const name of add) await ensureLabel(context, name);
  // Removing first means that an issue never shows two phases.
  for (const name of remove) {
    await nullOn(
      [404],
      api.write(z.unknown(), `DELETE ${REPO}/issues/{issue}/labels/{name}`, { ...at, name }),
    );
  }
  if (add.length > 0)
    await api.write(z.unknown(), `POST ${REPO}/issues/{issue}/labels`, { ...at, labels: add });
}

/** Creates a missing label, which GitHub would make grey and undescribed. An existing one is never restyled. */
async function ensureLabel({ api, at, id, caches }: Context, name: string): Promise<void> {
  const key = `${id} ${name.toLowerCase()}`;
  if (caches.labels.has(key)) return;
  if (!(await nullOn([404], api.getOnce(z.object({}), `${REPO}/labels/{name}`, { ...at, name })))) {
    try {
      await api.write(z.unknown(), `POST ${REPO}/labels`, { ...at, name, ...labelStyle(name) });
    } catch (error) {
      if (!isInvalid(error, /already exists/i)) throw error;
    }
  }
  caches.labels.set(key, true);
}
