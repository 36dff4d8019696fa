import { decodeEntities } from "../read/tokens.ts";
import { hasUndrawn } from "./characters.ts";
import type { Omissions } from "./omissions.ts";

const names = (list: string): ReadonlySet<string> => new Set(list.split(" "));

/** The elements that GitHub keeps. It drops the tags of any other. */
const KEPT = names(
  "a abbr b bdo blockquote br caption cite code dd del details dfn div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p picture pre q rt ruby s samp small source span strike strong sub summary sup table tbody td tfoot th thead time tr tt ul var wbr",
);
/** The elements whose content is not drawn either. */
const UNDRAWN = names("audio math noscript rp svg template video");
/** GitHub shows these tags as text. A closed element is dropped all the same, since a browser would hide it. */
const FILTERED = names("iframe noembed noframes plaintext script style textarea title xmp");

/** The longest address that is passed on, in characters and in words. A longer one could be a message. */
const ADDRESS_CHARACTERS = 300;
const ADDRESS_WORDS = 16;

/** A comment, a declaration or a tag, as a browser reads it. The last group is empty if it never ends. */
const MARKUP =
  /<!--(?:-?>|[^]*?(--!?>|$))|<(?:[!?]|\/(?![a-z]))[^>]*(>|$)|<\/?([a-z][^\s/>]*)(?:[^>=]+|=\s*(?:"[^"]*(?:"|$)|'[^']*(?:'|$)|[^\s>]*))*(>|$)/gi;
const ATTRIBUTE = /([^\s"'<>/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?/g;

/** A link's address, or "" unless it is a plain one. */
export function plainAddress(address: string, omissions: Omissions): string {
  const isPlain =
    address.length <= ADDRESS_CHARACTERS &&
    /^(?:https?:\/\/|mailto:|(?![^/]*:))[^\s<>"]*$/i.test(address) &&
    address.split(/%[\da-f]{2}|[^\p{L}\p{N}]/iu).filter((word) => /^\p{L}+$/u.test(word)).length <=
      ADDRESS_WORDS;
  if (!isPlain) omissions.add("link", address);
  return isPlain ? address : "";
}

/** Writes out the entities that stand for invisible characters, so that those are judged like any other. */
export function withUndrawnDecoded(text: string): string {
  return text.replace(/&#(x[\da-f]+|\d+);?|&\w+;/gi, (entity, number: string | undefined) => {
    const code = Number(`0${number}`);
    const character = code <= 0x10ffff ? String.fromCodePoint(code) : decodeEntities(entity);
    return hasUndrawn(character) ? character : entity;
  });
}

/** Passes on what a browser draws. What raw HTML leaves open hides the Markdown after it, so this has state. */
export class HtmlFilter {
  readonly #omissions: Omissions;
  readonly #closed: ReadonlySet<string>;
  /** What an earlier block never ended. A comment can still end, but where a tag would is not worked out. */
  #unended: "comment" | "html" | null = null;
  /** The open elements that hide their content, each with how often it is open. */
  readonly #open = new Map<string, number>();

  constructor(source: string, omissions: Omissions) {
    this.#omissions = omissions;
    this.#closed = new Set(source.toLowerCase().match(/(?<=<\/)[a-z]+/g));
  }

  get isHiding(): boolean {
    return this.#unended !== null || this.#open.size > 0;
  }

  /** Text that is drawn unless something open hides it. */
  text(text: string): string {
    if (!this.isHiding) return text;
    this.#omissions.add(this.#unended ?? "html", text);
    return "";
  }

  /** An element that a sentence only names ends with its paragraph, except a template. */
  endParagraph(): void {
    for (const name of this.#open.keys()) {
      if (FILTERED.has(name) || (name !== "template" && !this.#closed.has(name))) this.#open.delete(name);
    }
  }

  html(whole: string): string {
    if (this.#unended === "html") return this.text(whole);
    const source = this.#unended ? `<!-- ${whole}` : whole;
    this.#unended = null;
    let drawn = "";
    let done = 0;
    for (const match of source.matchAll(MARKUP)) {
      const [markup, commentEnd, otherEnd, name, tagEnd] = match;
      drawn += this.text(withUndrawnDecoded(source.slice(done, match.index)));
      done = match.index + markup.length;
      if (name !== undefined && tagEnd) drawn += this.#tag(name.toLowerCase(), markup);
      else this.#omissions.add(name === undefined ? "comment" : "html", markup);
      if (commentEnd === "") this.#unended = "comment";
      if (otherEnd === "" || tagEnd === "") this.#unended = "html";
    }
    return drawn + this.text(withUndrawnDecoded(source.slice(done)));
  }

  #tag(name: string, source: string): string {
    const isClosing = source.startsWith("</");
    if (KEPT.has(name))
      return this.isHiding ? "" : `<${isClosing ? "/" : ""}${name}${this.#address(name, source)}>`;
    if (FILTERED.has(name) && !this.#closed.has(name)) return this.text(source);
    if (UNDRAWN.has(name) || FILTERED.has(name)) {
      const depth = (this.#open.get(name) ?? 0) + (isClosing ? -1 : 1);
      if (depth > 0) this.#open.set(name, depth);
      else this.#open.delete(name);
    }
    // Even one word is worth a notice here, since `List<String>` was meant to be read.
    this.#omissions.kinds.add("html");
    return "";
  }

  /** The one attribute that is passed on: a link's or an image's address. */
  #address(name: string, source: string): string {
    const wanted = name === "a" ? "href" : name === "img" ? "src" : null;
    let kept = "";
    for (const [, key = "", ...values] of source.slice(name.length + 1).matchAll(ATTRIBUTE)) {
      const value = values.join("");
      if (key.toLowerCase() !== wanted || kept !== "") this.#omissions.add("html", value || key);
      else kept = plainAddress(value, this.#omissions);
    }
    return kept && ` ${wanted}="${kept}"`;
  }
}
