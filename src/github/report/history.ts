import { type FileLocation, idOf } from "../../core/config/location.ts";
import type { FileContent } from "../../core/model/facts.ts";
import type { Merge } from "../../core/report/merge.ts";
import { type Access, peopleIn } from "../../core/report/writers.ts";
import type { Context } from "../client/context.ts";
import { findFiles, readConfigFile } from "../facts/config-files.ts";
import { PEOPLE_PER_QUERY, readAccess } from "./access.ts";
import { completeMerge, type MergeNode } from "./merge.ts";
import { type Opening, type Page, readOpening, readPage } from "./pages.ts";

/** A label on every old pull request puts them all ahead of the last merges, so the search has an end. */
const LOOKED_AT_FOR_EACH_WANTED = 2;
const FEWEST_LOOKED_AT = 25;

/** A repository's last merges. It keeps what it has read, so a call that throws can be made again, or given up. */
export class History {
  readonly opening: Opening;
  /** How many merged pull requests GitHub listed as null. */
  withheld = 0;
  readonly #context: Context;
  readonly #wanted: number;
  readonly #merges = new Map<number, Merge>();
  readonly #canWrite: Map<string, boolean>;
  #unread: MergeNode[] = [];
  #cursor: string | null = null;
  #lookedAt = 0;
  /** No pull request on a later page was merged after this time, since a merge is an update. */
  #oldestUpdate = Infinity;

  private constructor(context: Context, wanted: number, opening: Opening) {
    this.#context = context;
    this.#wanted = wanted;
    this.opening = opening;
    this.#canWrite = new Map(opening.access?.canWrite);
  }

  static async open(context: Context, wanted: number): Promise<History> {
    const { opening, page } = await readOpening(context, mostLookedAt(wanted));
    const history = new History(context, wanted, opening);
    history.#take(page);
    return history;
  }

  /** The newest of those read so far. */
  get merges(): Merge[] {
    return [...this.#merges.values()].sort((a, b) => b.mergedAt - a.mergedAt).slice(0, this.#wanted);
  }

  get access(): Access {
    return { canWrite: this.#canWrite, isComplete: this.opening.access?.isComplete ?? false };
  }

  /** Whether no newer merge than these can have been missed. */
  get isExact(): boolean {
    return this.#unread.length === 0 && (this.#cursor === null || this.#oldestUpdate <= this.#oldestMerge());
  }

  get isRead(): boolean {
    return this.isExact || (this.#unread.length === 0 && this.#lookedAt >= mostLookedAt(this.#wanted));
  }

  /** Reads the next page, or the rest of one that was broken off. */
  async readOn(): Promise<void> {
    if (this.#unread.length === 0 && this.#cursor !== null)
      this.#take(await readPage(this.#context, this.#cursor, mostLookedAt(this.#wanted) - this.#lookedAt));
    for (const node of this.#unread) {
      if (node.mergedAt > this.#oldestMerge())
        this.#merges.set(node.number, await completeMerge(this.#context, node));
      this.#unread = this.#unread.slice(1);
    }
  }

  /** Asks about the people in these merges, if the list of collaborators was too long to hold them all. */
  async readAccess(): Promise<void> {
    if (this.opening.access?.isComplete !== false) return;
    const people = peopleIn(this.merges).filter((login) => !this.#canWrite.has(login));
    for (let start = 0; start < people.length; start += PEOPLE_PER_QUERY) {
      const answers = await readAccess(this.#context, people.slice(start, start + PEOPLE_PER_QUERY));
      for (const [login, canWrite] of answers) this.#canWrite.set(login, canWrite);
    }
  }

  /** Reads a config file. Only a base that `_extends` names, or an odd encoding, costs a request. */
  async configFile(location: FileLocation): Promise<FileContent | null> {
    const known = this.opening.configFiles.get(idOf(location));
    if (typeof known?.text === "string") return Buffer.from(known.text);
    const [file = null] = known === undefined ? await findFiles(this.#context, [location]) : [known];
    return file && "blob" in file ? readConfigFile(this.#context, location, file) : file;
  }

  #take({ nodes, pageInfo }: Page): void {
    const shown = nodes.filter((node) => node !== null);
    this.withheld += nodes.length - shown.length;
    this.#unread = shown.sort((a, b) => b.mergedAt - a.mergedAt);
    this.#cursor = pageInfo.hasMore ? pageInfo.cursor : null;
    // An empty page counts too, so that the search always ends.
    this.#lookedAt += Math.max(nodes.length, 1);
    this.#oldestUpdate = Math.min(this.#oldestUpdate, ...shown.map(({ updatedAt }) => updatedAt));
  }

  /** The time that a merge must be after, to be among those wanted. */
  #oldestMerge(): number {
    return this.merges[this.#wanted - 1]?.mergedAt ?? -Infinity;
  }
}

function mostLookedAt(wanted: number): number {
  return Math.max(wanted * LOOKED_AT_FOR_EACH_WANTED, FEWEST_LOOKED_AT);
}
