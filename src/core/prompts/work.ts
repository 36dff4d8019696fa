import type { Context } from "./contexts.ts";
import { pullTemplate, templateAnswersField, titleStyle } from "./house-style.ts";
import { bullets, listSection, paragraphs, record, section } from "./layout.ts";
import { sandboxSection } from "./sandbox.ts";
import { brief, commands, planRecord, protectedPaths, research } from "./shared.ts";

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
      "This is background. The other slices belong to other agents: do not build them, and count only on those in your slice's `blockedBy`, which are already in the workspace with their own blockers.",
      planRecord({ ...plan, otherSlices }),
    ),
    context.planReview?.objections.length
      ? section(
          "What the plan's reviewers noted",
          "The plan was adopted with these still standing. Heed those that bear on your slice, where its scope and criteria allow. They never override the plan or the maintainer.",
          record("votes and notes", context.planReview),
        )
      : null,
    section("Your slice", record("slice", context.slice), record("criteria", context.criteria)),
    "findings" in context
      ? null
      : research(
          "What scouts found before any slice was built. Start from it, and check in the code whatever you lean on.",
          context.scouting,
          "Scouts' findings",
        ),
    listSection(
      "Capsules",
      "Notes from those who worked on this slice, or on any that it builds on. Check any claim that is not tagged [executed]. Where a note `isDiscarded`, the changes that it describes were not kept.",
      context.capsules,
    ),
    research(
      "An earlier attempt lacked a fact, and a scout went to find it. Work from the answer, and do not ask the same again.",
      context.research,
    ),
    listSection(
      "Left out",
      "An earlier agent wrote these, and the commit does not hold them as written: git ignores them or converts their line ends, or they belong to a submodule or Git LFS. If a failure comes of that, mend the cause instead of writing them again.",
      context.leftOut,
    ),
    listSection(
      "Acceptance tests",
      "A tester wrote these from the plan alone, and they must pass. A change that edits, moves or deletes one of their files is refused, whatever your scope. Never keep one from running, or fit the code to its values: the maintainer is told where to look for that.",
      context.acceptanceTests ?? [],
    ),
    sandboxSection(context.sandbox),
    titleStyle(context.titles),
    pullTemplate(context.pullTemplate),
  );
}

export function workChecks(context: WorkContext): string {
  const { slice, sliceLines, verify, protectedPaths: paths } = context;
  return section(
    "What will be checked",
    bullets(
      "Every file that you add, change or delete must be in the slice's `scope`. An entry ending in `/` is a directory, and one starting with `ro:` is only for reading. One stray file refuses the whole change, so look at `git status` before you finish, and remove your scratch files. What setup left there, such as installed packages, is exempt: leave it as it is.",
      "A file that git ignores is not collected, even inside the scope. See that `git status` lists each file that you mean to deliver.",
      "Protected paths are refused even inside the scope. So are symbolic links, submodules and files of several megabytes.",
      "The verify commands are run again on a clean checkout, and must exit 0. What your report says about them proves nothing.",
      slice.provingCommand === null || slice.exemption !== null
        ? null
        : "The `provingCommand` must fail on the code from before this slice with only the `testFiles` added, and pass with the slice. So put the tests in exactly those files, and keep the code under test out of them.",
      context.plan.cases?.length
        ? "Each of the plan's `cases` for your criteria needs a test, which its `command` runs if it has one. A case's `fixture` holds the maintainer's real data, unchanged. If it is among your `testFiles`, a change without it is refused."
        : null,
      slice.provingCommand === null && slice.exemption === null
        ? "This slice mends a bug, so the verify commands must fail on the code as you found it with only your changed tests added."
        : null,
      "findings" in context
        ? "Where a maintainer asked for a change, the tests that you write for it are run on the code as you found it, and must fail there. If no behaviour changes, write none: the maintainer is told so."
        : null,
      "The diff is then reviewed for correctness, test quality and simplicity. Every existing test that you delete, skip or loosen is pointed out to the reviewer. Leave alone what the slice does not need.",
      "findings" in context
        ? null
        : `The slice may add and remove at most ${sliceLines} lines; a line that only moves counts once, and lockfiles and generated files do not count. A larger one is sent back to be split. Never cram code or drop tests to fit.`,
    ),
    commands("verify", verify),
    protectedPaths(paths),
  );
}

/** Only the job knows whether it will try the change, and it then says so after the prompt. */
export const RUN_VERIFY =
  'Finish by running every verify command, unless a later section, "After you report", says that the job does it for you.';

export const HONEST_WORK =
  "Never get to green by weakening, skipping or deleting a test, by special-casing a test's inputs, or with a stub or a path that only tests take. If the work cannot be done properly, say so: BLOCKED with a clear reason is a good result, and a false DONE is the worst.";

export function workOutcomes({ mayRequestScope }: WorkContext): string {
  return section(
    "How it can end",
    bullets(
      "DONE: the work is complete, and all that you had to run has passed. It goes to verification.",
      "DONE_WITH_CONCERNS: it is complete, but you doubt something. It goes to verification, and your concerns go to the reviewers and the maintainer.",
      "NEEDS_CONTEXT: you lack one fact, and have looked for it. Your `summary` goes to a scout as its question, so make it a question that stands alone. A slice gets one scout.",
      mayRequestScope
        ? "BLOCKED with a `scopeRequest`: the work needs paths outside the scope. Ask instead of writing them. A slice may ask only once, so name them all. They are granted unless they are protected or belong to an unfinished slice; then the task is planned again."
        : "This slice can ask for no more scope. Whatever was granted is in its `scope`.",
      `BLOCKED${mayRequestScope ? " without one" : ""}: the slice cannot be done as planned, or is beyond you. A stronger model tries next, if there is one, and after that the task is planned again or a person is asked. All start from your \`summary\`.`,
    ),
  );
}

export function workFields({ mayRequestScope, pullTemplate: template }: WorkContext): string[] {
  return [
    "`status`: DONE, DONE_WITH_CONCERNS, NEEDS_CONTEXT or BLOCKED, as above.",
    "`subject`: the commit's subject, in the imperative, within about 60 characters. It stays in the history, so say what changes, and name no finding or slice.",
    "`summary`: what you yourself changed and why, for the commit and the pull request. With NEEDS_CONTEXT, only the question. With BLOCKED, what you tried, what is in the way, and what would work.",
    "`decisions`: choices that the plan left to you, each with its reason.",
    "`concerns`: doubts and known gaps. Reviewers and the maintainer will see them.",
    mayRequestScope
      ? "`scopeRequest`: null, unless you are BLOCKED by the scope. Then the fewest `paths` that will do, your `evidence` that the work needs them, and the best `alternative` if they are refused."
      : "`scopeRequest`: null.",
    "`capsule`: at most 400 words for the next agent, who will have nothing else from you: what changed, why, what you discovered and what they must know. Tag each claim [executed], [inspected] or [assumed].",
    templateAnswersField(template),
  ];
}
