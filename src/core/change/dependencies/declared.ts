import { z } from "zod";

/** One thing that a manifest has installed or run. A version is no part of it, so an upgrade adds nothing. */
export interface Declared {
  /**
   * An `override` pins or redirects a package wherever it is needed. An `index` is a further place to install from.
   * A package is `indirect` if the manifest says that only other packages need it.
   */
  readonly kind: "package" | "indirect" | "override" | "index" | "script";
  readonly name: string;
  /** Where it comes from, or null for the usual registry. For a script, its command. */
  readonly source: string | null;
}

/** Throws if the text is not a manifest of its format. */
export type Reader = (text: string) => Declared[];

export function tableOf<Value extends z.ZodType>(
  value: Value,
): z.ZodDefault<z.ZodRecord<z.ZodString, Value>> {
  return z.record(z.string(), value).default(() => ({}) as never);
}

/** The keys by which Cargo, Poetry, uv and Pipenv take a package from elsewhere, or under another name. */
const PLACES =
  "package git url file path subdirectory registry registry-index source index rev ref tag branch";

const details = z.record(z.string(), z.unknown());

/** A TOML table of names, each with a version, a table of details, or several of those. */
export const packageTable = tableOf(z.union([z.string(), details, z.array(details)]));

export function packagesIn(
  table: z.infer<typeof packageTable>,
  kind: Declared["kind"] = "package",
): Declared[] {
  return Object.entries(table).flatMap(([name, value]) =>
    [value].flat().flatMap((one) => {
      // The workspace's own manifest declares it, and says where it comes from.
      if (typeof one !== "string" && one.workspace === true) return [];
      const places = typeof one === "string" ? [] : PLACES.split(" ").map((key) => one[key]);
      return { kind, name, source: places.filter((place) => typeof place === "string").join(" ") || null };
    }),
  );
}
