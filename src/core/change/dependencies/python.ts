import { parse } from "smol-toml";
import { z } from "zod";
import { type Declared, packagesIn, packageTable, tableOf } from "./declared.ts";

/** A name, perhaps with extras, and then a URL, a version, a marker, one of pip's options or nothing. */
const REQUIREMENT = /^([a-z\d][\w.-]*) ?(?:\[[^\]]*\] ?)?(?:@ ?(\S+)|[<>=!~;(]|$|(?<= )-)/i;
const ARCHIVE = /\.(?:whl|zip|tgz|tar(?:\.\w+)?)$/i;
const OPTION = /^(--[\w-]+|-\w)[ =]?(.*)$/;
/** These options change nothing about what is installed, or from where. */
const HARMLESS = /^--(?:pre|prefer-binary|only-binary|no-binary|require-hashes|use-feature)$/;
/** All that Python takes for the end of a line. */
// oxlint-disable-next-line no-control-regex
const LINE_END = /\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]/;

function requirement(text: string): Declared[] {
  const line = text.replace(/\s+/g, " ").trim();
  const [, option, value = ""] = OPTION.exec(line) ?? [];
  if (line === "" || HARMLESS.test(option ?? "")) return [];
  if (option === "-e" || option === "--editable") return [named(value)];
  return [option === undefined ? named(line) : { kind: "index", name: option, source: value || null }];
}

/** A bare URL or path has no name, unless it ends in `#egg=`. */
function named(line: string): Declared {
  const [, name, url = null] = REQUIREMENT.exec(line) ?? [];
  if (name !== undefined && !ARCHIVE.test(name)) return { kind: "package", name, source: url };
  return { kind: "package", name: /[#&]egg=([\w.-]+)/.exec(line)?.[1] ?? line, source: line };
}

/** pip-compile and uv note what needs each package. For a direct one that is a file, after `-r` or in brackets. */
const VIA_PACKAGES = /^via(?: [a-z\d][\w.-]*)+$/i;

export function readRequirements(text: string): Declared[] {
  const lines = text
    .split(LINE_END)
    // A comment's backslash continues nothing, and a comment ends the line that ran on into it.
    .map((line) => (line.trimStart().startsWith("#") ? `${line.replace(/^#/, "\n#")} ` : line))
    .join("\n")
    .replaceAll("\\\n", "")
    .split("\n");
  const entries: { declared: Declared[]; remarks: string[] }[] = [];
  for (const line of lines) {
    const start = line.search(/(?:^|\s)#/);
    const declared = requirement(start < 0 ? line : line.slice(0, start));
    if (declared.length > 0) entries.push({ declared, remarks: [] });
    if (start > 0) entries.at(-1)?.remarks.push(line.slice(start + 2).trim());
  }
  return entries.flatMap(({ declared, remarks }) => {
    const isIndirect = VIA_PACKAGES.test(remarks.join(" "));
    return declared.map(
      (one): Declared =>
        isIndirect && one.kind === "package" && !one.source ? { ...one, kind: "indirect" } : one,
    );
  });
}

/** A table among the requirements includes another group, which is read where it stands. */
const list = z
  .array(z.union([z.string(), z.object({ "include-group": z.string() })]))
  .default([])
  .transform((items) => items.flatMap((item) => (typeof item === "string" ? requirement(item) : [])));
const lists = tableOf(list).transform((table) => Object.values(table).flat());
const packages = packageTable.transform((table) => packagesIn(table));
const places = z
  .union([z.string(), z.array(z.union([z.string(), z.object({ url: z.string().optional() })]))])
  .default([])
  .transform((value) =>
    [value].flat().flatMap((item) => (typeof item === "string" ? item : (item.url ?? []))),
  );
const indexes = places.transform((urls) =>
  urls.map((source): Declared => ({ kind: "index", name: "index", source })),
);
const anything = z.unknown().optional();

/** A table whose keys each give a list of what is declared, as one list. */
function section<Shape extends Record<string, z.ZodType<Declared[]>>>(shape: Shape): z.ZodType<Declared[]> {
  const table: z.ZodType<Record<string, Declared[]>> = z.object(shape) as never;
  return table.prefault({}).transform((values) => Object.values(values).flat());
}

function sections(each: z.ZodType<Declared[]>): z.ZodType<Declared[]> {
  return tableOf(each).transform((table) => Object.values(table).flat());
}

/** A setting that has the project's own code run on an install. */
function hook(name: string): z.ZodType<Declared[]> {
  return anything.transform((value): Declared[] =>
    value === undefined
      ? []
      : [{ kind: "script", name, source: typeof value === "string" ? value : JSON.stringify(value) }],
  );
}

const asOverrides = (all: Declared[]): Declared[] => all.map((one) => ({ ...one, kind: "override" }));
const poetryPackages = packages.transform((all) => all.filter(({ name }) => name !== "python"));
const hatchBuild = { dependencies: list, hooks: hook("hatch hooks") };

const pyproject = section({
  "build-system": section({ requires: list, "backend-path": hook("backend-path") }),
  project: section({ dependencies: list, "optional-dependencies": lists }),
  "dependency-groups": lists,
  tool: section({
    poetry: section({
      dependencies: poetryPackages,
      "dev-dependencies": poetryPackages,
      group: sections(section({ dependencies: poetryPackages })),
      "requires-plugins": packages,
      source: indexes,
      build: hook("poetry build"),
    }),
    uv: section({
      "dev-dependencies": list,
      "override-dependencies": list.transform(asOverrides),
      "constraint-dependencies": list.transform(asOverrides),
      sources: packages.transform(asOverrides),
      index: indexes,
      "index-url": indexes,
      "extra-index-url": indexes,
      "find-links": indexes,
    }),
    pdm: section({
      "dev-dependencies": lists,
      source: indexes,
      resolution: section({
        overrides: tableOf(z.string()).transform((table) =>
          Object.entries(table).map(
            ([name, spec]): Declared => ({
              kind: "override",
              name,
              source: spec.includes("/") ? spec : null,
            }),
          ),
        ),
      }),
      scripts: section({ pre_install: hook("pre_install"), post_install: hook("post_install") }),
    }),
    hatch: section({
      envs: sections(section({ dependencies: list, "extra-dependencies": list })),
      build: section({ ...hatchBuild, targets: sections(section(hatchBuild)) }),
    }),
    setuptools: section({
      cmdclass: hook("cmdclass"),
      dynamic: section({
        dependencies: section({ file: indexes }),
        "optional-dependencies": sections(section({ file: indexes })),
      }),
    }),
  }),
});

export function readPyproject(text: string): Declared[] {
  return pyproject.parse(parse(text));
}

/** Any table that Pipenv does not keep for itself is a category of packages. */
export function readPipfile(text: string): Declared[] {
  const { source, requires: _requires, scripts: _scripts, pipenv: _pipenv, ...categories } = parse(text);
  return [...indexes.parse(source), ...sections(packages).parse(categories)];
}
