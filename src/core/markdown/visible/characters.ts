import type { Omissions } from "./omissions.ts";

/** A few invisible characters are an editor's litter. This many could spell something. */
const WORTH_A_NOTICE = 3;

const UNDRAWN = String.raw`(?![\t\n\r])[\p{Default_Ignorable_Code_Point}\p{Cc}\uFFF9-\uFFFB]`;
const IS_UNDRAWN = new RegExp(UNDRAWN, "u");

const scripts = (...names: string[]): string => `[${names.map((name) => `\\p{scx=${name}}`).join("")}]`;
const RIGHT_TO_LEFT = scripts("Arab", "Hebr", "Syrc", "Thaa", "Nkoo");
const UNSPACED = scripts("Thai", "Laoo", "Khmr", "Mymr", "Tibt");
const JOINING = scripts(
  ..."Arab Syrc Nkoo Mong Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Khmr Mymr".split(" "),
);

const tags = (text: string): string =>
  text.replace(/./g, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0)));

/** The places where one invisible character changes how its neighbours are drawn. */
const NEEDED = [
  String.raw`(?<=\u{1F3F4})(?:${["gbeng", "gbsct", "gbwls"].map(tags).join("|")})\u{E007F}`,
  String.raw`(?<=\p{Extended_Pictographic})[\uFE0E\uFE0F]`,
  String.raw`(?<=[\d#*])\uFE0F(?=\u20E3)`,
  String.raw`(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=\p{Extended_Pictographic})`,
  String.raw`(?<=${JOINING})(?<!${UNDRAWN})[\u200C\u200D]`,
  String.raw`(?<=${RIGHT_TO_LEFT}\p{P}?)(?<!${UNDRAWN})[\u200E\u200F\u061C]`,
  String.raw`(?<=${UNSPACED})\u200B`,
  String.raw`(?<=\p{Ideographic})[\uFE00-\uFE02\u{E0100}-\u{E011F}]`,
  String.raw`(?<=\p{sc=Mong})(?<!${UNDRAWN})[\u180B-\u180F]`,
];
const NEEDED_OR_NOT = new RegExp(`(?=${UNDRAWN})(?:(${NEEDED.join("|")})|[^])`, "gu");

export function hasUndrawn(text: string): boolean {
  return IS_UNDRAWN.test(text);
}

/** Drops the characters that draw nothing, except those that an emoji or a script needs. */
export function drawnCharacters(text: string, omissions: Omissions): string {
  let dropped = 0;
  const drawn = text.replace(NEEDED_OR_NOT, (_, needed: string | undefined) => {
    if (needed === undefined) dropped++;
    return needed ?? "";
  });
  if (dropped >= WORTH_A_NOTICE) omissions.kinds.add("characters");
  return drawn;
}
