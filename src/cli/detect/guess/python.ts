import { parse, TomlError } from "smol-toml";
import { z } from "zod";
import { ACTIONS } from "./actions.ts";
import { type Ecosystem, type Folder, type Guess, NOTHING, type Step, versionFile } from "./guess.ts";

const DEFAULT_PYTHON = "3.13";

/** The names under which projects keep what their tests need. */
const FOR_TESTS = /^(dev|develop|development|tests?|testing)$/;
const REQUIREMENTS =
  /^(requirements([-_/](base|dev|tests?))?|(dev|tests?)[-_]requirements|tests?\/requirements)\.txt$/;

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/;
const PYTEST_FILE = /(^|\/)(conftest\.py|pytest\.ini|pytest\.toml)$/;

/** This also matches the names of pytest's plugins, which is right, since they install it. */
const PYTEST = /\bpytest\b/;

const table = z.record(z.string(), z.unknown());
const pyprojectSchema = z.object({
  "build-system": table.optional(),
  project: z
    .object({
      "requires-python": z.string().optional(),
      dependencies: z.array(z.string()).optional(),
      "optional-dependencies": table.optional(),
    })
    .optional(),
  "dependency-groups": table.optional(),
  tool: z
    .object({
      uv: z.looseObject({ workspace: table.optional() }).optional(),
      poetry: z
        .looseObject({ dependencies: table.optional(), extras: table.optional(), group: table.optional() })
        .optional(),
    })
    .optional(),
});
type Pyproject = z.infer<typeof pyprojectSchema>;

interface Environment {
  readonly manager: "uv" | "Poetry" | "pip";
  readonly setup: readonly string[];
  /** Runs the project's Python. Each command has a new shell, so no environment can be activated. */
  readonly python: string;
  readonly addPytest: string;
  /** The text of all that `setup` installs. */
  readonly declared: string;
}

export const python: Ecosystem = {
  markers: [
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "requirements-dev.txt",
    "pytest.ini",
    "manage.py",
  ],
  guess,
};

function guess(project: Folder, root: Folder): Guess {
  const pyproject = readPyproject(project);
  if (typeof pyproject === "string") {
    const notes = [`${project.path}pyproject.toml ${pyproject}, so nothing was guessed from it.`];
    return { ...NOTHING, name: "Python", notes };
  }
  const environment = environmentOf(project, pyproject);
  const { manager } = environment;
  const tests = project.files.filter((path) => TEST_FILE.test(path));
  const runner = runnerOf(project, tests, environment.declared);
  const lacksPytest = runner === "-m pytest" && !PYTEST.test(environment.declared);
  const install: Step = { name: `Set up ${manager}`, run: `python -m pip install ${manager.toLowerCase()}` };
  return {
    name: `Python with ${manager}`,
    steps: [pythonStep(project, root, pyproject), ...(manager === "pip" ? [] : [install])],
    setup: [...environment.setup, ...(lacksPytest ? [environment.addPytest] : [])],
    verify: tests.length > 0 ? [`${environment.python} ${runner}`] : [],
    leaves: ["__pycache__/", ...(manager === "pip" ? [".venv/"] : [])],
    notes:
      tests.length > 0
        ? []
        : [
            `No Python test was found in ${project.path || "the repository"}. With the first, add \`${environment.python} ${runner}\` to \`verify\`.`,
          ],
    coversSubfolders: true,
  };
}

/** Returns the parsed file, or else what is wrong with it. */
function readPyproject(project: Folder): Pyproject | string {
  try {
    const { data, error } = pyprojectSchema.safeParse(parse(project.read("pyproject.toml")));
    return data ?? `has the wrong kind of value at ${error.issues[0]?.path.join(".")}`;
  } catch (error) {
    if (error instanceof TomlError) return `is not valid TOML at line ${error.line}`;
    throw error;
  }
}

function pythonStep(project: Folder, root: Folder, pyproject: Pyproject): Step {
  // The action reads Poetry's own key only where there is no [project].
  const range = pyproject.project
    ? pyproject.project["requires-python"]
    : pyproject.tool?.poetry?.dependencies?.python;
  const file =
    versionFile([project, root], [".python-version"], "python") ??
    (range ? `${project.path}pyproject.toml` : undefined);
  const version: Step["with"] = file ? { "python-version-file": file } : { "python-version": DEFAULT_PYTHON };
  return { name: "Set up Python", uses: ACTIONS.python, with: version };
}

function environmentOf(project: Folder, pyproject: Pyproject): Environment {
  if (project.has("uv.lock")) return withUv(project, pyproject);
  if (project.has("poetry.lock") || pyproject.tool?.poetry) return withPoetry(pyproject);
  return pyproject.tool?.uv && pyproject.project ? withUv(project, pyproject) : withPip(project, pyproject);
}

function withUv(project: Folder, pyproject: Pyproject): Environment {
  const extras = forTests(pyproject.project?.["optional-dependencies"]);
  const groups = forTests(pyproject["dependency-groups"]);
  const flags = [
    ...(project.has("uv.lock") ? ["--locked"] : []),
    ...(pyproject.tool?.uv?.workspace ? ["--all-packages"] : []),
    ...Object.keys(extras).map((name) => `--extra ${name}`),
    ...Object.keys(groups).flatMap((name) => (name === "dev" ? [] : `--group ${name}`)),
  ];
  return {
    manager: "uv",
    setup: [["uv sync", ...flags].join(" ")],
    python: "uv run python",
    addPytest: "uv pip install pytest",
    declared: JSON.stringify([pyproject.project?.dependencies, extras, groups, pyproject.tool?.uv]),
  };
}

function withPoetry({ project, tool, "dependency-groups": standardGroups }: Pyproject): Environment {
  const extras = forTests({ ...tool?.poetry?.extras, ...project?.["optional-dependencies"] });
  const isOptional = (group: unknown): boolean => table.safeParse(group).data?.optional === true;
  const optional = Object.entries(forTests(tool?.poetry?.group)).filter(([, group]) => isOptional(group));
  const flags = [
    ...Object.keys(extras).map((name) => `--extras ${name}`),
    ...optional.map(([name]) => `--with ${name}`),
  ];
  return {
    manager: "Poetry",
    setup: [["poetry install --no-interaction", ...flags].join(" ")],
    python: "poetry run python",
    addPytest: "poetry run python -m pip install pytest",
    declared: JSON.stringify([project?.dependencies, extras, standardGroups, tool?.poetry]),
  };
}

function withPip(project: Folder, pyproject: Pyproject): Environment {
  const pip = ".venv/bin/python -m pip install";
  const files = project.files.filter((path) => REQUIREMENTS.test(path)).sort();
  const extras = forTests(pyproject.project?.["optional-dependencies"]);
  const groups = forTests(pyproject["dependency-groups"]);
  const [extraNames, groupNames] = [Object.keys(extras), Object.keys(groups)];
  const isPackage = project.has("setup.py") || pyproject.project || pyproject["build-system"];
  const wanted = [
    ...files.map((file) => `-r ${file}`),
    ...groupNames.map((name) => `--group ${name}`),
    ...(isPackage ? [extraNames.length > 0 ? `-e '.[${extraNames.join(",")}]'` : "-e ."] : []),
  ];
  return {
    manager: "pip",
    setup: [
      "python3 -m venv .venv",
      // --group came with pip 25.1.
      ...(groupNames.length > 0 ? [`${pip} --upgrade pip`] : []),
      ...(wanted.length > 0 ? [[pip, ...wanted].join(" ")] : []),
    ],
    python: ".venv/bin/python",
    addPytest: `${pip} pytest`,
    declared: JSON.stringify([pyproject.project?.dependencies, extras, groups]).concat(
      ...files.map((file) => `\n${project.read(file).replace(/#.*/g, "")}`),
    ),
  };
}

/** The extras or groups that tests need. Their names go into commands, so odd ones are left out. */
function forTests(lists: Readonly<Record<string, unknown>> = {}): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(lists).filter(
      ([name, list]) =>
        FOR_TESTS.test(name) || (/^\w[\w.-]*$/.test(name) && PYTEST.test(JSON.stringify(list))),
    ),
  );
}

/** Returns the arguments with which Python runs the tests. In doubt that is pytest, which also runs unittest's. */
function runnerOf(project: Folder, tests: readonly string[], declared: string): string {
  const settings = ["pyproject.toml", "setup.cfg", "tox.ini"].map((file) => project.read(file));
  if (
    PYTEST.test([declared, ...settings].join("\n")) ||
    project.files.some((path) => PYTEST_FILE.test(path))
  ) {
    return "-m pytest";
  }
  if (project.has("manage.py")) return "manage.py test";

  const isUnittest = (path: string): boolean =>
    /(^|\/)test[^/]*$/.test(path) &&
    project.read(path).includes("unittest") &&
    !PYTEST.test(project.read(path));
  if (tests.length === 0 || !tests.slice(0, 50).every(isUnittest)) return "-m pytest";
  // Discovery passes over a folder that is no package, and older Pythons then pass with no test run.
  const isFoundFrom = (start: string): boolean =>
    tests.every(
      (path) =>
        path.startsWith(start) && foldersOf(path, start).every((dir) => project.has(`${dir}__init__.py`)),
    );
  if (isFoundFrom("")) return "-m unittest";
  const start = ["tests", "test"].find((dir) => isFoundFrom(`${dir}/`));
  return start ? `-m unittest discover -s ${start}` : "-m pytest";
}

/** The folders between `start` and the file. */
function foldersOf(path: string, start: string): string[] {
  return [...path.matchAll(/\//g)]
    .map(({ index }) => path.slice(0, index + 1))
    .filter((dir) => dir.length > start.length);
}
