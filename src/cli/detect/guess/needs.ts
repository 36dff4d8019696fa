/** What a repository's own files say that its commands need, beyond the files of one commit. */

import { posix } from "node:path";
import type { Checkout } from "../../../ticket/ticket.ts";
import type { Folder } from "./guess.ts";

export const DOCKER_PRICE =
  "The code under test can then forge its result and read the job's secrets. Builders still have no Docker.";

const CHECKOUT_BRINGS: Record<keyof Checkout, string> = {
  history: "the tags and the older history",
  submodules: "the submodules",
  lfs: "the files that Git LFS stores",
};

/** The number is limited because `doctor` fetches each file from GitHub. */
const MAX_TELLING_FILES = 40;

const NOT_THE_PRODUCT =
  /(^|\/)(examples?|samples?|demos?|templates?|testdata|fixtures?|vendor|third[-_]party|node_modules)\//i;

const PYTHON = /^(pyproject\.toml|setup\.(py|cfg)|[\w-]*requirements[\w-]*\.txt)$/;
const JVM = /^(pom\.xml|(build|settings)\.gradle(\.kts)?|libs\.versions\.toml|plugins\.sbt|build\.sbt)$/;
const DOTNET = /\.(props|[cfv][sb]proj)$/;
const NODE = /^package\.json$/;

interface Sign {
  readonly need: "history" | "lfs" | "docker";
  /** This pattern is matched against a file's name. */
  readonly file: RegExp;
  readonly text: RegExp;
}

const SIGNS: readonly Sign[] = [
  { need: "lfs", file: /^\.gitattributes$/, text: /\bfilter=lfs\b/ },
  {
    need: "history",
    file: PYTHON,
    text: /setuptools[-_]scm|use_scm_version|hatch[-_]vcs|(poetry|uv)-dynamic-versioning|setuptools-git-versioning|version(eer|ingit)|source *= *"scm"|pbr *= *True/,
  },
  {
    need: "history",
    file: JVM,
    text: /axion-release|com\.palantir\.git-version|nebula\.release|jgitver|reckon|sbt-(dynver|ci-release)|ratchetFrom/,
  },
  {
    need: "history",
    file: DOTNET,
    text: /(?<=Include=")(MinVer|GitVersion\.MsBuild|Nerdbank\.GitVersioning)(?=")/,
  },
  { need: "history", file: /^dotnet-tools\.json$/, text: /gitversion\.tool|minver-cli|nbgv/ },
  { need: "docker", file: NODE, text: /(?<=")(@testcontainers\/[\w-]+|testcontainers)(?=" *:)/ },
  { need: "docker", file: PYTHON, text: /\b(testcontainers|pytest-docker)\b/ },
  { need: "docker", file: JVM, text: /org\.testcontainers|spring-boot-testcontainers|docker-compose-rule/ },
  { need: "docker", file: DOTNET, text: /(?<=Include=")(Testcontainers|Ductus\.FluentDocker)/ },
  {
    need: "docker",
    file: /^go\.mod$/,
    text: /(testcontainers-go|ory\/dockertest|gnomock)(?!.*\/\/ indirect)/,
  },
  { need: "docker", file: /^(Cargo\.toml|Gemfile|composer\.json|mix\.exs)$/, text: /\btestcontainers\b/ },
];

export interface RepositoryNeeds {
  /** The options of `checkout` that differ from the defaults. */
  readonly checkout: Partial<Checkout>;
  /** Each reason is a clause, such as "pyproject.toml has hatch-vcs". */
  readonly reasons: Readonly<Partial<Record<keyof Checkout | "docker", string>>>;
}

export function needsOf(root: Folder): RepositoryNeeds {
  const texts = tellingFiles(root.files).map((path) => ({ path, text: withoutComments(root.read(path)) }));
  const reasonFor = (need: Sign["need"]): string | undefined =>
    texts.flatMap(({ path, text }) =>
      signsIn(path).flatMap((sign) => {
        const found = sign.need === need ? sign.text.exec(text)?.[0] : undefined;
        return found ? `${path} has ${found}` : [];
      }),
    )[0];
  const [history, lfs, docker] = [reasonFor("history"), reasonFor("lfs"), reasonFor("docker")];
  const submodules = submodulesOf(root).length > 0 ? ".gitmodules lists a submodule" : undefined;
  return {
    checkout: {
      ...(history && { history: "full" }),
      ...(submodules && { submodules: true }),
      ...(lfs && { lfs: true }),
    },
    reasons: { history, submodules, lfs, docker },
  };
}

/** The only files that `needsOf` reads. Past the limit, those nearest the root count. */
export function tellingFiles(files: readonly string[]): string[] {
  const depthOf = (path: string): number => path.split("/").length;
  return files
    .filter((path) => path === ".gitmodules" || (signsIn(path).length > 0 && !NOT_THE_PRODUCT.test(path)))
    .sort((left, right) => depthOf(left) - depthOf(right))
    .slice(0, MAX_TELLING_FILES);
}

/** The address of each submodule. An entry that outlived its submodule does not count. */
export function submodulesOf(root: Folder): string[] {
  return root
    .read(".gitmodules")
    .split(/^[ \t]*\[/m)
    .flatMap((section) => {
      const valueOf = (key: string): string =>
        new RegExp(`^[ \\t]*${key}[ \\t]*=(.*)`, "im").exec(section)?.[1]?.trim().replaceAll('"', "") ?? "";
      return root.has(valueOf("path")) ? valueOf("url") : [];
    });
}

/** What the repository needs, and the config's `checkout` does not give it. */
export function checkoutAdvice(
  { checkout, reasons }: RepositoryNeeds,
  given: Checkout,
): { lack: string; fix: string }[] {
  const options = Object.keys(CHECKOUT_BRINGS) as (keyof Checkout)[];
  return options
    .filter((option) => option in checkout && checkout[option] !== given[option])
    .map((option) => ({
      lack: `A workspace lacks ${CHECKOUT_BRINGS[option]}, though ${reasons[option]}.`,
      fix: `If the commands need that, set \`checkout.${option}\` to \`${checkout[option]}\` in the config.`,
    }));
}

/** `init` never turns Docker on by itself. */
export function dockerAdvice(reason: string): string {
  return `The tests seem to need Docker, since ${reason}. Verification has none unless the config says \`docker: true\`, which needs \`network.mode: open\`. ${DOCKER_PRICE} Or leave those tests out of \`verify\`.`;
}

function signsIn(path: string): Sign[] {
  const name = posix.basename(path);
  return SIGNS.filter(({ file }) => file.test(name));
}

function withoutComments(text: string): string {
  return text.replace(/^[ \t]*(#|\/\/).*/gm, "");
}
