/** The images that people attached. The server fetches them, since a job's token cannot, and a ticket carries them. */
import type { AgentTicket } from "../../ticket/ticket.ts";
import { attachmentId, MAX_IMAGE_BYTES } from "../model/attachments.ts";
import type { Brief } from "../prompts/contexts.ts";
import type { Turn } from "../turn/turn.ts";
import type { Omissions } from "./omissions.ts";
import { inTurns, type Source } from "./sources.ts";

const MAX_IMAGES = 6;

type Query = Omit<Brief["images"][number], "file">;

/** Images in the request and its comments come before those in the issues that they link. */
export function imagesOf(
  turn: Turn,
  sources: readonly (readonly Source[])[],
  omissions: Omissions,
): Brief["images"] {
  const { url } = turn.snapshot.repository;
  const references = sources.flatMap((group) =>
    inTurns(group.map(({ post, references: all }) => all.map((reference) => ({ ...reference, post })))),
  );
  const attached = new Map<string, Query>();
  for (const { address, post } of references.filter(({ kind }) => kind === "image")) {
    if (attachmentId(address, url) === null) omissions.add(address, "not-attached");
    else if (!attached.has(address)) attached.set(address, { address, post });
  }
  for (const { address } of references.filter(({ kind }) => kind === "link")) {
    const isAttachment = attachmentId(address, url) !== null || /\/files\/\d+\/[^/]+$/.test(address);
    if (isAttachment && !attached.has(address)) omissions.add(address, "not-an-image");
  }

  const queries = [...attached.values()];
  for (const { address } of queries.splice(MAX_IMAGES)) omissions.add(address, "no-room");
  turn.facts.require("image", queries);
  const images: Brief["images"][number][] = [];
  let room = MAX_IMAGE_BYTES;
  for (const query of queries) {
    const image = turn.facts.get("image", query);
    if ("problem" in image) omissions.add(query.address, image.problem);
    else if (image.bytes.length > room) omissions.add(query.address, "no-room");
    else {
      room -= image.bytes.length;
      images.push({ file: `image-${images.length + 1}.${image.type}`, ...query });
    }
  }
  return images;
}

export type Images = NonNullable<AgentTicket["images"]>;

export function imagesForTicket(
  { facts }: Turn,
  brief: Brief | undefined,
  more: Images = [],
): Pick<AgentTicket, "images"> {
  const files = (brief?.images ?? []).flatMap(({ file, address, post }) => {
    const image = facts.get("image", { address, post });
    return "bytes" in image ? [{ file, base64: Buffer.from(image.bytes).toString("base64") }] : [];
  });
  return files.length + more.length > 0 ? { images: [...files, ...more] } : {};
}
