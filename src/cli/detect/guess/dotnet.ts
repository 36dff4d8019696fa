import { ACTIONS } from "./actions.ts";
import { type Ecosystem, type Folder, type Guess, NOTHING, type Step } from "./guess.ts";

const DEFAULT_DOTNET = 10;
const MAX_PROJECT_FILES = 100;

/** A name goes into commands as it is, so only plain ones count. */
const SOLUTION = /^\w[\w.-]*\.slnx?$/;
const PROJECT = /^\w[\w.-]*\.[cfv][sb]proj$/;
const TEST_PACKAGE = /Microsoft\.NET\.Test\.Sdk|MSTest|xunit|NUnit|TUnit|<IsTestProject>true/i;

export const dotnet: Ecosystem = { markers: [SOLUTION, PROJECT], guess };

function guess(project: Folder, root: Folder): Guess {
  // Among several solutions or projects, the shortest name is usually the whole product's.
  const [target] = [SOLUTION, PROJECT].flatMap((pattern) =>
    project.files.filter((path) => pattern.test(path)).sort((left, right) => left.length - right.length),
  );
  if (!target) return { ...NOTHING, name: ".NET" };
  const texts = project.files
    .filter((path) => /\.([cfv][sb]proj|props)$/.test(path))
    .slice(0, MAX_PROJECT_FILES)
    .map((path) => project.read(path));
  const all = [...texts, root.read("Directory.Build.props")].join("\n");
  const versions = modernTargets(all);
  const tested = texts.filter((text) => TEST_PACKAGE.test(text));

  const tools = project.read(".config/dotnet-tools.json") || project.read("dotnet-tools.json");
  const settings = [project, root].find((folder) => folder.has("global.json"));
  // Microsoft.Testing.Platform takes its target only after an option.
  const option = settings?.read("global.json").includes("Microsoft.Testing.Platform")
    ? `--${SOLUTION.test(target) ? "solution" : "project"} `
    : "";
  // Tests for .NET Framework cannot run on Linux.
  const newest = modernTargets(tested.join("\n")).at(-1) ?? versions.at(-1);
  const framework = newest && /[>;]net4\d/.test(tested.join("\n")) ? ` --framework net${newest}.0` : "";
  return {
    name: ".NET",
    steps: [dotnetStep(settings, versions)],
    setup: [...(tools ? ["dotnet tool restore"] : []), `dotnet restore ${target}`],
    verify: [
      ...(/"csharpier": *\{\s*"version": *"[1-9]/.test(tools) ? ["dotnet csharpier check ."] : []),
      // The build also runs the analyzers that the project turns on.
      `dotnet build ${target} --no-restore`,
      ...(tested.length > 0 ? [`dotnet test ${option}${target} --no-build${framework}`] : []),
    ],
    leaves: ["bin/", "obj/"],
    notes: [],
    coversSubfolders: true,
  };
}

/** The major versions from .NET 5 on that the projects target, lowest first. */
function modernTargets(text: string): number[] {
  const majors = [...text.matchAll(/[>;]\s*net(\d+)\.0(?=\s*[<;])/g)].map(([, major]) => Number(major));
  return [...new Set(majors)].sort((left, right) => left - right);
}

/** Tests need the runtime of each version that they target, besides the SDK that global.json pins. */
function dotnetStep(settings: Folder | undefined, versions: readonly number[]): Step {
  const pinned = settings?.read("global.json").includes('"sdk"') && `${settings.path}global.json`;
  const wanted = versions.length > 0 || pinned ? versions : [DEFAULT_DOTNET];
  return {
    name: "Set up .NET",
    uses: ACTIONS.dotnet,
    with: {
      ...(wanted.length > 0 && { "dotnet-version": wanted.map((major) => `${major}.0.x`).join("\n") }),
      ...(pinned && { "global-json-file": pinned }),
    },
  };
}
