import type { Context } from "./contexts.ts";
import { bullets, listSection, paragraphs, record, section } from "./layout.ts";
import { brief, commands, protectedPaths } from "./shared.ts";

/** What the builder and the fixer are both told. */

type WorkContext = Context<"builder"> | Context<"fixer">;

export const WRITE_ACCESS =
  "You can edit files and run commands in your working directory, where setup has already run. Do not commit, push, stash or switch branches. Leave your work in the files: Slicewise collects every difference, checks it and commits it.";

export function workFacts(context: WorkContext): string {
  const { slices, criteria: _criteria, ...plan } = context.plan;
  const otherSlices = slices
    .filter(({ id }) => id !== context.slice.id)
    .map(({ id, title, scope, integration }) => ({ id, title, scope, integration }));
  return paragraphs(
    brief(context),
    section(
      "The accepted plan",
      "This is background. The other slices belong to other agents: do not build them, and count only on those in your slice's `blockedBy`, which are already in the workspace.",
      record("plan", { ...plan, otherSlices }),
    ),
    section("Your slice", record("slice", context.slice), record("criteria", context.criteria)),
    listSection(
      "Capsules",
      "Notes from those who worked on this slice or its blockers. Check any claim that is not tagged [executed].",
      context.capsules,
    ),
  );
}

export function workChecks({ slice, sliceLines, verify, protectedPaths: paths }: WorkContext): string {
  return section(
    "What will be checked",
    bullets(
      "Every file that you add, change or delete must be in the slice's `scope`. An entry ending in `/` is a directory, and one starting with `ro:` is only for reading. One stray file refuses the whole change, so look at `git status` before you finish, and remove scratch files.",
      "Protected paths are refused even inside the scope. So are symbolic links, submodules and files of several megabytes.",
      "The verify commands are run again on a clean checkout, and must exit 0. What your report says about them proves nothing.",
      slice.provingCommand === null || slice.exemption !== null
        ? null
        : "The `provingCommand` must fail on the code from before this slice with only the `testFiles` added, and pass with the slice. So put the tests in exactly those files, and keep the code under test out of them.",
      `Reviewers then read the diff for correctness, test quality and simplicity. Keep the slice within about ${sliceLines} changed lines, and leave alone what it does not need.`,
    ),
    commands("verify", verify),
    protectedPaths(paths),
  );
}

export const HONEST_WORK =
  "Never get to green by weakening, skipping or deleting a test, by special-casing a test's inputs, or with a stub or a path that only tests take. If the work cannot be done properly, say so: BLOCKED with a clear reason is a good result, and a false DONE is the worst.";

export const WORK_FIELDS = [
  "`status`: DONE if the work is complete and you saw the commands pass. DONE_WITH_CONCERNS if it is complete but you doubt something. NEEDS_CONTEXT if you lack a fact that the repository cannot give you. BLOCKED if the plan is wrong or the scope too narrow.",
  "`subject`: the commit's subject, in the imperative, within about 60 characters.",
  "`summary`: what changed and why, for the commit and the pull request. With NEEDS_CONTEXT, the exact question. With BLOCKED, the evidence, any paths that you need, and an alternative.",
  "`decisions`: choices that the plan left to you, each with its reason.",
  "`concerns`: doubts and known gaps. Reviewers and the maintainer will see them.",
  "`capsule`: at most 400 words for the next agent, who will have nothing else from you: what changed, why, what you discovered and what they must know. Tag each claim [executed], [inspected] or [assumed].",
];
