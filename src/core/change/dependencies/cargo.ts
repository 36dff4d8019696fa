import { parse } from "smol-toml";
import { z } from "zod";
import { type Declared, packagesIn, packageTable, tableOf } from "./declared.ts";

const tables = z.object({
  dependencies: packageTable,
  "dev-dependencies": packageTable,
  dev_dependencies: packageTable,
  "build-dependencies": packageTable,
  build_dependencies: packageTable,
});

const manifest = tables.extend({
  package: z
    .object({ build: z.union([z.boolean(), z.string(), z.array(z.string())]).default(false) })
    .prefault({}),
  workspace: tables.prefault({}),
  target: tableOf(tables),
  patch: tableOf(packageTable),
  replace: packageTable,
});

export function readCargoToml(text: string): Declared[] {
  const { package: crate, workspace, target, patch, replace, ...own } = manifest.parse(parse(text));
  const scripts = typeof crate.build === "boolean" ? [] : [crate.build].flat();
  return [
    ...[own, workspace, ...Object.values(target)]
      .flatMap((each) => Object.values(each))
      .flatMap((table) => packagesIn(table)),
    ...[...Object.values(patch), replace].flatMap((table) => packagesIn(table, "override")),
    ...scripts.map((name): Declared => ({ kind: "script", name, source: null })),
  ];
}
