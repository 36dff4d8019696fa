import { fit, prose } from "../markdown/write/defuse.ts";
import { withoutClosing } from "../markdown/write/subject.ts";
import type { TemplateAnswer } from "../model/reports.ts";
import { type Section, sectionsOf } from "../style/template.ts";
import { blocks, type Part } from "./format.ts";

/** A pull request's body, in the repository's template if it has one. */

/** What a template's heading asks for. The first pattern that matches decides. */
const TOPICS = [
  [null, /check ?list|\b(?:type|kind)s? of|screenshot|release.?note|change ?log/i],
  ["testing", /\btest|verif|validat|\bqa\b/i],
  ["risks", /breaking|\brisk|compatib|migration/i],
  ["summary", /descri|summar|overview|^\W*what\b|\bchanges\b|solution/i],
  ["issue", /\bissues?\b|ticket|related|\blinked|\bfixes\b|\bcloses\b/i],
  ["reason", /\bwhy\b|motivat|purpose|rationale|background|problem|\bgoal/i],
] as const;

type Topic = NonNullable<(typeof TOPICS)[number][0]>;

interface Form {
  readonly template: string | null;
  /** Agents' answers to the template, which are untrusted. A landing has each builder's. */
  readonly answers: readonly TemplateAnswer[];
}

/** The filled template may take half of GitHub's limit, so that there is room for Slicewise's own facts. */
const MAX_FORM_BYTES = 32_000;

/**
 * A blank such as `Fixes # (issue)`. It is replaced, because Slicewise closes a task's issues itself, in
 * order.
 */
const ISSUE_BLANK = /^([-*] )?(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? *(?:#.{0,40}|[([<{].{0,40})?$/gim;
const EMPTY_ITEM = /^(?:[-*+]|\d+\.)$\n?/gm;
/** An answer follows the text that asks for it, but stands before a checklist or a footer. */
const BOX_OR_RULE = /^[-*+] \[[ x]\]|^-{3,}$/im;
const TICKED = /^((?:[ \t>]|[-*+] |\d+[.)] )+)\[x\]/gim;

/**
 * Fills in the template. `known` answers what the agent did not. `facts` follow, unless the template shows
 * them.
 */
export function pullBody(
  { template, answers }: Form,
  known: Readonly<Record<Topic, string>>,
  facts: readonly Part[],
): string {
  if (template === null) return blocks(known.summary, ...facts);
  const sections = sectionsOf(template);
  const filled = sections.map((section) => {
    const text = withoutClosing(
      section.text.replace(ISSUE_BLANK, `$1${known.issue}`).replace(EMPTY_ITEM, ""),
    ).trimEnd();
    const topic = topicOf(section);
    const fallback =
      topic && placeOf(topic, sections) === section && !text.includes(known[topic]) ? known[topic] : "";
    const given = answers
      .filter(
        ({ heading, answer }) => answer && section.heading && wordsOf(heading) === wordsOf(section.heading),
      )
      .map(({ answer }) => prose(answer));
    const answer = blocks(...new Set(given)) || fallback;
    const isBlank = section.heading !== "" && !section.isParent && !text && !answer;
    const parts = BOX_OR_RULE.test(text) ? [answer, text] : [text, answer];
    return blocks(section.heading, ...parts, isBlank && "_Not answered._");
  });
  // Every box is unticked, since a tick is a person's claim and the pull request opens before anything is
  // proven.
  const form = blocks(!placeOf("summary", sections) && known.summary, ...filled).replace(TICKED, "$1[ ]");
  const rest = facts.filter((fact) => fact && !form.includes(fact));
  return blocks(fit(form, MAX_FORM_BYTES), "---", ...rest);
}

/** Each topic is answered once, under the most particular heading that asks for it. */
function placeOf(topic: Topic, sections: readonly Section[]): Section | undefined {
  const asking = sections.filter((section) => topicOf(section) === topic);
  return asking.find(({ isParent, text }) => !isParent || text !== "") ?? asking[0];
}

function topicOf({ heading }: Section): Topic | null {
  return TOPICS.find(([, pattern]) => pattern.test(heading))?.[0] ?? null;
}

function wordsOf(heading: string): string {
  return (heading.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
}
