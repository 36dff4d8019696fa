import { expect, test } from "vitest";
import { parseCommands } from "../../../src/core/commands/parse/parse.ts";
import { SELF, startStory } from "../../support/story/story.ts";
import { finding, Outcome, planOf, type Script } from "../../support/story/toy-agent.ts";

/** Short enough for every field, with a way out of whatever it is put in. */
const LINE = "@visitor Fixes #2 `` </details> <!-- slicewise:x --> [skip ci]";
const PARAGRAPH = `${LINE}\n/uat accept\n\`\`\`\n\n/sw stop\n\n/gemini review\n@coderabbitai review\ncloses owner/words#2\n\nCo-authored-by: visitor <v@example.com>`;

/** Fields that are checked against a list or the repository, so that free text would only void the report. */
const NOT_TEXT = new Set(
  "id status vote severity outcome verdict criterion criteria scope testFiles blockedBy path paths exemption tier".split(
    " ",
  ),
);

/** Goes by the report's own shape, so that a field added later is covered too. */
function hostile(value: unknown, key = ""): unknown {
  if (NOT_TEXT.has(key) && typeof value !== "string") return value;
  if (Array.isArray(value)) return value.map((item) => hostile(item, key));
  if (typeof value === "object" && value !== null)
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, hostile(item, name)]));
  if (typeof value !== "string" || (NOT_TEXT.has(key) && !value.includes(" "))) return value;
  if (/command$/i.test(key)) return `${value} # ${LINE}`;
  return ["title", "subject"].includes(key) ? `${value}\n/sw stop ${LINE}` : `${value}\n${PARAGRAPH}`;
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

const NOTES = ["A note."];

const script: Script = {
  scout: ({ usual }) => hostile(usual()),
  planner({ usual }) {
    const plan = usual();
    return hostile({
      ...plan,
      assumptions: NOTES,
      risks: NOTES,
      validation: NOTES,
      examples: [{ title: "An example", before: "Old.", after: "New." }],
      alternatives: [{ approach: "One file.", whyNot: "It grows." }],
      components: [{ name: "The list", status: "modified" }],
      slices: plan.slices.map((slice) => ({ ...slice, mustNotChange: NOTES, integration: NOTES })),
    });
  },
  "plan-reviewer": ({ usual }) =>
    hostile({
      ...usual(),
      findings: [{ severity: "MINOR", title: "Vague", problem: "It is.", remedy: "Say more." }],
    }),
  builder({ context, write, usual }) {
    // The usual builder takes its word from the title.
    const word = /src\/(\w+)/.exec(context.slice.scope.join())?.[1];
    context.slice.title = `Add ${word}`;
    const report = usual();
    write(`test/${word}.sh`, `cat <<'END'\n${PARAGRAPH}\nEND\ngrep -x ${word} src/${word}.txt\n`);
    return hostile({ ...report, decisions: NOTES, concerns: NOTES });
  },
  fixer: ({ usual }) => hostile({ ...usual(), decisions: NOTES, concerns: NOTES }),
  reviewer({ context, usual }) {
    const findings = [
      finding("BLOCKER", "Rotten", { path: "src/apple.txt", line: 1 }),
      finding("MINOR", "Elsewhere", { path: `a ${LINE}`, line: 1 }),
    ];
    const isFirstLook = context.round === 1 && context.slice?.id !== "s2";
    return hostile({
      ...usual(),
      strengths: NOTES,
      deviations: NOTES,
      findings: isFirstLook ? findings : [],
    });
  },
  auditor: ({ usual }) => hostile({ ...usual(), strengths: NOTES, deviations: NOTES }),
  scribe: ({ usual }) => hostile(usual()),
};

test("nothing that Slicewise posts fires a command, mentions a bystander or closes an issue, whatever agents write", async () => {
  await using story = await startStory({
    config: { review: { reviewers: 1 } },
    plan: planOf("apple", "pear"),
    script,
  });
  const { maintainer, developer, visitor, jobs } = story;
  const [task, bystander] = [await maintainer.opensIssue(), await visitor.opensIssue()];
  await maintainer.labels(task);
  await maintainer.comments(task, "/uat accept");
  const landing = await story.pullOf("task");
  await maintainer.comments(landing, `/uat defer ${LINE}`);
  await maintainer.comments(landing, "/uat accept");
  expect((await story.issue(task)).state).toBe("closed");

  const pull = await developer.opensPull();
  await developer.comments(pull, `/review\n/uat acept ${LINE}\n\nBLOCKER: ${LINE}`);
  await developer.comments(pull, `/sw waive B1 ${LINE}`);
  jobs.script = { reviewer: () => new Outcome({ outcome: "failed", reason: PARAGRAPH }) };
  await developer.comments(pull, "/review");
  expect(await story.lastSaid(pull)).toContain("not completed");

  // Blobs and trees hold tickets and the repository's files, in which GitHub reads no mention or keyword.
  const posts = story.exchanges
    .filter(
      ({ who, method, route }) =>
        who === SELF && method !== "GET" && !/git\/(blobs|trees)$/.test(route ?? ""),
    )
    .flatMap(({ route = "", requestBody }) => textsIn(requestBody).map((text) => ({ route, text })));
  const offenders = (isBad: (text: string) => boolean) => posts.filter(({ text }) => isBad(text));

  const reached = new Set(
    offenders((text) => text.includes("visitor")).map(({ route }) => route.split("/").at(-1)),
  );
  expect([...reached], "the text did get into every kind of post").toEqual(
    expect.arrayContaining([
      "comments",
      "issues",
      "pulls",
      "reviews",
      "replies",
      "check-runs",
      "commits",
      "merge",
    ]),
  );
  expect(offenders((text) => parseCommands(text).length > 0)).toEqual([]);
  expect(offenders((text) => /^\W*?(?<!\u200B)\/(?:gemini|sw stop$)/m.test(text))).toEqual([]);
  expect(offenders((text) => /@(?!maintainer\b|developer\b)\w/.test(text))).toEqual([]);
  expect(offenders((text) => /\b(?:fixes|closes) \S*#2\b/i.test(text))).toEqual([]);
  expect(offenders((text) => text.includes("<!-- slicewise:x "))).toEqual([]);
  const messages = posts.filter(({ route }) => /(?:commits|merges?)$/.test(route));
  expect(messages.filter(({ text }) => /\[skip ci\]|^Co-authored-by: visitor/im.test(text))).toEqual([]);
  expect((await story.issue(bystander)).state).toBe("open");
});
