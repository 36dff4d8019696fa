/** The forms in which a program may print a secret, or write it to a file. */

import { unescape } from "node:querystring";
import { parseJson } from "./text.ts";

/** A shorter text turns up by chance, so it can be neither masked nor erased. */
export const MIN_MASKED_LENGTH = 8;

/** A shorter remnant of a secret tells next to nothing, and would match by chance. */
export const MIN_REMNANT = 4;

const PEM_ARMOUR = /-----[A-Z\d ]+-----/;
const PASSWORD_IN_URL = /(:\/\/[^\s/:@]*:)([^\s/]+)@/g;
const PASSWORD_PARAMETER = /(?:^|[?&;\s])(?:password|pwd)=([^\s&;]+)/gi;
const SECRET_FIELD = /(?:key|secret|token|password)$/i;
/** A line of a settings file, in JSON, YAML, XML, INI or the shell's form. Base64's padding is no sign of one. */
const SETTING = /[:<[#]|=[^=]/;
const SECRET_SETTING = /(?:key|secret|token|password)["']?\s*[:=>]\s*["']?[^\s"']{4}|:\/\/[^\s/]*@/i;
const RANDOM_WORD = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}/i;

export interface Spellings {
  readonly all: readonly string[];
  /** Those of `all` that no file holds by chance. The others are common passwords and ordinary lines of settings. */
  readonly telling: readonly string[];
  /** Those of `telling` that an encoder may have broken into lines. */
  readonly base64: readonly string[];
  /** Matches either end of any spelling, so that most text needs no closer look. */
  readonly ends: RegExp;
}

/** Every line of output is masked, so each secret is spelt only once. */
const known = new Map<string, Spellings>();

/** Spells the secret, each of its lines, and each password or key inside it. */
export function spellingsOf(secret: string): Spellings {
  const spellings = known.get(secret) ?? spell(secret);
  known.set(secret, spellings);
  return spellings;
}

/** Output is masked line by line, so these are what hides a secret of several lines. */
export function linesToMask(secret: string): string[] {
  return secret
    .split(/[\r\n]|\\n/)
    .map((line) => line.trim())
    .filter((line) => isLongEnough(line) && line.replace(PEM_ARMOUR, "") !== "");
}

function spell(secret: string): Spellings {
  const inner = [secret, ...fieldsOf(parseJson(secret))];
  const passwords = inner.flatMap(passwordsIn);
  const values = [...inner, ...passwords.filter((password) => isTelling(password, secret))].filter(
    isLongEnough,
  );
  const base64 = [...new Set(values.flatMap(inBase64))];
  const lines = values.flatMap(linesToMask);
  const weak = passwords.filter((password) => !values.includes(password));
  const asPassword = (password: string): string => `:${password}@`;
  const telling = distinct([
    secret,
    ...[...values, ...lines.filter((line) => !isOrdinary(line))].flatMap(inText),
    ...weak.filter((password) => /[^a-z_]/.test(password)).map(asPassword),
    // A host's name loses its case before the network's proxy reports it.
    ...values.filter((value) => /^[\w.-]+$/.test(value)).map((host) => host.toLowerCase()),
    ...base64,
  ]);
  const all = distinct([...telling, ...lines.flatMap(inText), ...weak.map(asPassword)]);
  const ends = all.flatMap((text) => [text.slice(0, MIN_REMNANT), text.slice(-MIN_REMNANT)]);
  const pattern = distinct(ends).map((end) => end.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return { all, telling, base64, ends: new RegExp(pattern.join("|")) };
}

function distinct(texts: readonly string[]): string[] {
  return [...new Set(texts)].filter(Boolean);
}

/** Such as `"type": "service_account",`, which a key file shares with every fixture of its kind. */
function isOrdinary(line: string): boolean {
  const bare = line.replace(PEM_ARMOUR, "");
  return SETTING.test(bare) && !SECRET_SETTING.test(bare) && !RANDOM_WORD.test(bare);
}

function inText(text: string): string[] {
  return [text, ...inUrl(text), ...inJson(text)];
}

function isLongEnough(text: string): boolean {
  return text.length >= MIN_MASKED_LENGTH;
}

/** A test database's password is often its user's name or a common word, which all sorts of output holds. */
function isTelling(password: string, secret: string): boolean {
  return (
    !/^password$/i.test(password) &&
    !secret.replace(PASSWORD_IN_URL, "$1@").replace(PASSWORD_PARAMETER, "").includes(password)
  );
}

function passwordsIn(text: string): string[] {
  const written = [...text.matchAll(PASSWORD_IN_URL), ...text.matchAll(PASSWORD_PARAMETER)];
  return written.map((match) => match.at(-1) ?? "").flatMap((password) => [password, unescape(password)]);
}

function fieldsOf(json: unknown): string[] {
  if (typeof json !== "object" || json === null) return [];
  return Object.entries(json).flatMap(([name, value]: [string, unknown]) =>
    typeof value === "string" && SECRET_FIELD.test(name) ? [value.trim()] : fieldsOf(value),
  );
}

/** Encoders differ on slashes, spaces, some punctuation and the case of their digits. */
function inUrl(text: string): string[] {
  const usual = encodeURIComponent(Buffer.from(text).toString());
  const strict = usual.replace(/[!'()*]/g, (character) => `%${hexOf(character, 2).toUpperCase()}`);
  return [usual, strict, new URLSearchParams({ "": text }).toString().slice(1)].flatMap((encoded) => [
    encoded,
    encoded.replaceAll("%2F", "/"),
    encoded.replaceAll("%20", "+"),
    encoded.replace(/%[\dA-F]{2}/g, (code) => code.toLowerCase()),
  ]);
}

/** As JavaScript, Python, PHP and Go escape it, and as JSON inside JSON. */
function inJson(text: string): string[] {
  const quote = (inner: string): string => JSON.stringify(inner).slice(1, -1);
  const escape = (character: string): string => `\\u${hexOf(character, 4)}`;
  const usual = quote(text);
  const ascii = usual.replace(/[^ -~]/g, escape);
  return [usual, ascii, ascii.replaceAll("/", "\\/"), usual.replace(/[<>&]/g, escape), quote(usual)];
}

/** After a prefix of any length, such as the user name in .npmrc's `_auth`, and in both alphabets. */
function inBase64(text: string): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(text)]);
    // The characters at both ends depend on the text's neighbours too.
    const [start, end] = [Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3)];
    return [bytes.toString("base64").slice(start, end), bytes.toString("base64url").slice(start, end)];
  });
}

function hexOf(character: string, digits: number): string {
  return character.charCodeAt(0).toString(16).padStart(digits, "0");
}
