/** The Git LFS batch API. As on GitHub, the content itself moves through links to a second origin. */

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Hono } from "hono";
import { z } from "zod";
import type { Downloads } from "../actions/downloads.ts";
import type { Services } from "../call.ts";
import { Refusal } from "../refusal.ts";
import { authorizeGit } from "../state/access.ts";
import { repositoryNamed } from "../state/lookup.ts";
import type { Json, Repository } from "../state/model.ts";

const MEDIA_TYPE = "application/vnd.git-lfs+json";
const LINK_SECONDS = 3600;

const objectSchema = z.object({ oid: z.string().regex(/^[0-9a-f]{64}$/), size: z.int().nonnegative() });
const batchSchema = z.object({
  operation: z.enum(["download", "upload"]),
  objects: z.array(objectSchema).max(100),
});

type LfsObject = z.infer<typeof objectSchema>;

export function serveLfs(app: Pick<Hono, "post">, { world, credentials, downloads }: Services): void {
  app.post("/:owner/:name/info/lfs/objects/batch", async ({ req }) => {
    const batch = batchSchema.safeParse(await req.json().catch(() => undefined));
    try {
      if (!batch.success) throw new Refusal(422, z.prettifyError(batch.error));
      const { operation, objects } = batch.data;
      const repo = repositoryNamed(world, `${req.param("owner")}/${req.param("name").replace(/\.git$/, "")}`);
      const caller = credentials.identify(req.header("authorization"));
      authorizeGit(caller, repo, operation === "upload" ? "write" : "read");
      const answer = operation === "upload" ? offerUpload : offerDownload;
      return reply(200, {
        transfer: "basic",
        objects: objects.map((object) => ({ ...object, ...answer(repo, downloads, object) })),
      });
    } catch (error) {
      if (error instanceof Refusal) return reply(error.status, { message: error.message });
      throw error;
    }
  });
}

function offerDownload(repo: Repository, downloads: Downloads, object: LfsObject): Json {
  if (!isStored(repo, object))
    return { error: { code: 404, message: "Object does not exist on the server" } };
  const href = downloads.link(async () => new Response(readFileSync(fileOf(repo, object))), LINK_SECONDS);
  return { authenticated: true, actions: { download: { href, expires_in: LINK_SECONDS } } };
}

/** An answer with no action tells the client that the server has the object. */
function offerUpload(repo: Repository, downloads: Downloads, object: LfsObject): Json {
  if (isStored(repo, object)) return {};
  const href = downloads.link(async (request) => {
    const content = Buffer.from(await request.arrayBuffer());
    if (createHash("sha256").update(content).digest("hex") !== object.oid)
      return new Response("The content does not have this SHA-256.", { status: 400 });
    mkdirSync(dirname(fileOf(repo, object)), { recursive: true });
    writeFileSync(fileOf(repo, object), content);
    return new Response();
  }, LINK_SECONDS);
  return { authenticated: true, actions: { upload: { href, expires_in: LINK_SECONDS } } };
}

function isStored(repo: Repository, object: LfsObject): boolean {
  return statSync(fileOf(repo, object), { throwIfNoEntry: false })?.size === object.size;
}

/** An object's file: where git-lfs would keep it, in the folder that forks share. */
function fileOf({ objects }: Repository, { oid }: LfsObject): string {
  return join(objects.gitDirectory, "lfs", "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
}

function reply(status: number, body: Json): Response {
  const headers = { "content-type": MEDIA_TYPE, "lfs-authenticate": 'Basic realm="GitHub"' };
  return new Response(JSON.stringify(body), { status, headers });
}
