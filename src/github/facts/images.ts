/**
 * An attachment's own address does not take an App's token. The HTML of the post that shows it has a signed one,
 * which lasts a few minutes and is itself a credential, so it never leaves this file.
 */
import { z } from "zod";
import { attachmentId, MAX_IMAGE_BYTES } from "../../core/model/attachments.ts";
import type { Image, Picture, Post } from "../../core/model/facts.ts";
import { MINUTE, SECOND } from "../../core/model/time.ts";
import { type Context, REPO } from "../client/context.ts";
import { nullOn } from "../client/failures.ts";

const IMAGE_ORIGINS = [
  "https://private-user-images.githubusercontent.com",
  "https://user-images.githubusercontent.com",
];

/** Where uploads are on GitHub's own host, which serves much else. */
const UPLOAD_PATH =
  /^\/(?:user-attachments\/assets|private-user-images|storage\/user\/\d+\/files|[\w-]+\/[\w.-]+\/assets\/\d+)\/[\w.-]+$/;

/** A key's gates wait while it downloads, so a host that does not answer gets little time, and seldom. */
const TIMEOUT = 15 * SECOND;
const TRY_AGAIN_AFTER = 10 * MINUTE;

const LEAST_WIDTH = 20;
const LEAST_HEIGHT = 10;

const ROUTES: Readonly<Record<Post["kind"], string>> = {
  description: "issues/{number}",
  comment: "issues/comments/{id}",
  review: "pulls/{number}/reviews/{id}",
  inline: "pulls/comments/{id}",
};

/** A model's API refuses a file whose type is wrong, so the first bytes decide, and not a name or a header. */
const SIGNATURES = [
  ["png", /^89504e470d0a1a0a/],
  ["jpg", /^ffd8ff/],
  ["gif", /^474946383[79]61/],
  ["webp", /^52494646.{8}57454250/],
] as const;

const UNAVAILABLE: Image = { problem: "unavailable" };

const postSchema = z.object({ html_url: z.url(), body_html: z.string().nullish() });

export async function readImage(context: Context, post: Post, address: string): Promise<Image> {
  const key = `${context.id} ${JSON.stringify(post)} ${address}`;
  const askedAt = context.now();
  const known = context.caches.images.get(key);
  if (known && (known.image !== UNAVAILABLE || askedAt - known.askedAt < TRY_AGAIN_AFTER)) return known.image;

  const signed = await signedAddress(context, post, address);
  // The work can go on without an image, so a host that cannot be reached must not stop it.
  const image =
    typeof signed === "string" ? await download(context, signed).catch(() => UNAVAILABLE) : signed;
  context.caches.images.set(key, { askedAt, image });
  return image;
}

/** The address to fetch, or else why there is none. */
async function signedAddress({ api, at }: Context, post: Post, address: string): Promise<string | Image> {
  const route = ROUTES[post.kind];
  const params = {
    ...at,
    ...(route.includes("{number}") && { number: post.on }),
    ...("id" in post && { id: post.id }),
    headers: { accept: "application/vnd.github.full+json" },
  };
  const shown = await nullOn([403, 404, 410], api.getOnce(postSchema, `${REPO}/${route}`, params));
  const id = shown && attachmentId(address, shown.html_url);
  if (!shown || id === null) return UNAVAILABLE;

  // Anyone can write an image into an issue, so the server asks no host but GitHub's own.
  const ownOrigin = new URL(shown.html_url).origin;
  const isUpload = ({ origin, pathname }: URL): boolean =>
    IMAGE_ORIGINS.includes(origin) || (origin === ownOrigin && UPLOAD_PATH.test(pathname));
  const copies = imagesIn(shown.body_html ?? "").filter(
    ({ url }) => isUpload(url) && url.pathname.replace(/\.\w+$/, "").endsWith(id),
  );
  if (copies.length === 0) return UNAVAILABLE;
  return copies.find(({ isLegible }) => isLegible)?.url.href ?? { problem: "not-shown" };
}

/** An image is hidden text if it is drawn as a speck, or is only the fallback of a `<picture>`. */
function imagesIn(html: string): { url: URL; isLegible: boolean }[] {
  let pictures = 0;
  return [...html.matchAll(/<(?:\/?picture|img)\b(?:[^>"]|"[^"]*")*>/g)].flatMap(([tag]) => {
    if (!tag.startsWith("<img")) pictures = Math.max(0, pictures + (tag.startsWith("</") ? -1 : 1));
    const attributes = new Map(
      [...tag.matchAll(/([\w-]+)="([^"]*)"/g)].map(([, name, value]) => [name, value]),
    );
    const isUnder = (name: string, least: number): boolean =>
      Number.parseFloat(attributes.get(name) ?? "") < least;
    const source = attributes.get("src")?.replaceAll("&amp;", "&") ?? "";
    const isLegible = pictures === 0 && !isUnder("width", LEAST_WIDTH) && !isUnder("height", LEAST_HEIGHT);
    return URL.canParse(source) ? [{ url: new URL(source), isLegible }] : [];
  });
}

async function download({ api }: Context, url: string): Promise<Image> {
  const response = await api.download(url, { redirect: "error", signal: AbortSignal.timeout(TIMEOUT) });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    return UNAVAILABLE;
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
    size += chunk.byteLength;
    if (size > MAX_IMAGE_BYTES) return { problem: "too-large" };
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  const type = typeOf(bytes);
  return type ? { type, bytes } : { problem: "not-an-image" };
}

export function typeOf(bytes: Buffer): Picture["type"] | undefined {
  return SIGNATURES.find(([, signature]) => signature.test(bytes.toString("hex", 0, 12)))?.[0];
}
