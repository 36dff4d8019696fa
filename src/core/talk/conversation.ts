/** What the agent that answers an inquiry is given. */
import { rangesOf } from "../briefing/discussion.ts";
import { standingsOf } from "../findings/authors.ts";
import { findingsAgainst, isOpen } from "../findings/findings.ts";
import type { Inquiry } from "../ledger/state.ts";
import type { Comment, Pull } from "../model/snapshot.ts";
import type { Brief, Conversation, RoleFacts } from "../prompts/contexts.ts";
import { diffForReviewers } from "../review/diff.ts";
import { briefFor, findingsInFull } from "../runs/brief.ts";
import type { Turn } from "../turn/turn.ts";
import { visibleBody, visibleDescription } from "../words/visible-words.ts";
import { placeOf } from "./inquiries.ts";
import { threadOf } from "./replies.ts";

const MAX_COMMENTS = 30;
const MAX_FINDINGS = 30;
/** Each of these is about 15,000 tokens, which leaves most of a scout's cap for reading the code. */
const MAX_COMMENT_CHARACTERS = 60_000;
const MAX_PATCH_CHARACTERS = 60_000;

/** What a task adds to the facts. */
export interface TaskFacts {
  brief(paths: readonly string[]): Brief;
  describe(): NonNullable<Conversation["task"]>;
}

export function pullOfInquiry({ snapshot }: Turn, inquiry: Inquiry): Pull | undefined {
  return snapshot.pulls.find(({ number }) => number === inquiry.pull);
}

export function inquiryFacts(turn: Turn, inquiry: Inquiry, task: TaskFacts | undefined): RoleFacts["scout"] {
  const pull = pullOfInquiry(turn, inquiry);
  const thread = threadOf(turn.snapshot, inquiry.commentId);
  const files = pull ? changedFiles(turn, pull, inquiry.head, thread?.path) : [];
  const paths = files.map(({ path }) => path);
  const { shown, unread } = commentsAround(turn, inquiry);
  const open = (pull ? findingsAgainst(turn, pull) : []).filter(isOpen).slice(0, MAX_FINDINGS);
  const request = { number: inquiry.on, title: "", body: "", ...inquiry.description };
  const brief = task?.brief(paths) ?? briefFor(turn, request, [], paths);
  const range = thread && rangesOf(turn, [thread]).get(thread.id);
  return {
    ...brief,
    // The conversation or thread in which the writer asked is given once, below.
    discussion: brief.discussion.filter(({ on }) => thread !== undefined || on !== inquiry.on),
    threads: brief.threads.filter(({ url }) => url !== thread?.comments[0]?.url),
    answers: brief.answers.filter(({ on }) => thread !== undefined || on !== inquiry.on),
    question: inquiry.text,
    conversation: {
      asker: inquiry.by,
      self: turn.situation.self,
      thread: thread ? { path: thread.path, line: thread.line, range: range ?? null } : null,
      comments: shown.map((comment) => ({ author: comment.author.login, body: visibleBody(comment).text })),
      unreadComments: unread.strangers + unread.older,
      pull: pull
        ? {
            number: pull.number,
            title: titleOf(turn, inquiry, pull),
            state: pull.state,
            isFork: pull.isFork,
            files,
          }
        : null,
      openFindings: findingsInFull(
        turn,
        open.map(({ id }) => id),
      ),
      task: task?.describe() ?? null,
    },
  };
}

/**
 * The newest comments of the thread or conversation that agents may read: writers' and our own. A writer who asks
 * in a listed bot's thread is asking about what it said, so that counts too, as it stood then.
 */
export function commentsAround(
  turn: Turn,
  inquiry: Inquiry,
): { shown: Comment[]; unread: { strangers: number; older: number } } {
  const thread = threadOf(turn.snapshot, inquiry.commentId);
  const place = placeOf(turn, inquiry.on);
  const all = thread?.comments ?? [
    ...(place?.comments ?? []),
    ...(place && "reviews" in place ? place.reviews : []),
  ];
  const askedAt = all.find(({ id }) => id === inquiry.commentId)?.createdAt ?? 0;
  const others = all
    .filter(({ id, isHidden, body }) => id !== inquiry.commentId && !isHidden && body.trim() !== "")
    .toSorted((a, b) => a.createdAt - b.createdAt);
  const standingOf = standingsOf(
    turn,
    others.map(({ author }) => author),
  );
  const readable = others.filter(({ author, createdAt, edit }) => {
    if (author.login === turn.situation.self || standingOf(author) === "writer") return true;
    return thread !== undefined && standingOf(author) === "bot" && (edit?.at ?? createdAt) <= askedAt;
  });

  const newest = readable.slice(-MAX_COMMENTS);
  let room = MAX_COMMENT_CHARACTERS;
  const shown = newest.slice(newest.findLastIndex(({ body }) => (room -= body.length) < 0) + 1);
  const strangers = others.filter(({ author }) => standingOf(author) === "stranger").length;
  return { shown, unread: { strangers, older: readable.length - shown.length } };
}

/** Outside a task it is the title that the writer saw, since a stranger can change it afterwards. */
function titleOf({ situation, facts }: Turn, { description }: Inquiry, { title, renamed }: Pull): string {
  const by = renamed?.by.login ?? situation.self;
  const isTrusted = by === situation.self || facts.isWriter(by, { fresh: false });
  return visibleDescription(description ?? { title: isTrusted ? title : "", body: "" }).title;
}

/** The pull request's files, with as many patches as fit. The file of the thread has the first claim. */
export function changedFiles(
  turn: Turn,
  pull: Pull,
  head: string,
  first: string | undefined,
): NonNullable<Conversation["pull"]>["files"] {
  const { files } = diffForReviewers(turn.facts.diff(pull.baseHead, head), head, turn.config).change;
  let room = MAX_PATCH_CHARACTERS;
  return files
    .toSorted((a, b) => Number(b.path === first) - Number(a.path === first))
    .map((file) => {
      const patch = file.patch !== null && file.patch.length <= room ? file.patch : null;
      room -= patch?.length ?? 0;
      return { ...file, patch };
    });
}
