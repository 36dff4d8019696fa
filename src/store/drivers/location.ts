import { resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { fileURLToPath } from "node:url";

export type Location =
  { readonly kind: "file"; readonly path: string } | { readonly kind: "postgres"; readonly url: string };

/** Parses a `DATABASE_URL`. */
export function locate(url: string, folder = "."): Location {
  if (url.startsWith("file://")) return { kind: "file", path: fileURLToPath(url) };
  const scheme = /^([a-z][a-z0-9+.-]*):\/\//i.exec(url)?.[1];
  if (!scheme) return { kind: "file", path: resolve(folder, url.replace(/^file:/, "")) };
  if (/^postgres(ql)?$/i.test(scheme)) return { kind: "postgres", url };
  // Only the scheme is repeated: the rest may hold a password.
  throw new Error(
    `DATABASE_URL is a ${scheme}:// URL, but Slicewise keeps its data in a file or in PostgreSQL. ` +
      "Set it to a path, such as ./slicewise.db, or to postgres://USER:PASSWORD@HOST/DATABASE.",
  );
}

/** The database's password, both as the URL spells it and decoded. */
export function passwordIn(location: Location): string[] {
  if (location.kind === "file" || !URL.canParse(location.url)) return [];
  const { password } = new URL(location.url);
  return password ? [password, percentDecode(password)] : [];
}
