/** Matches an e-mail's "On …, X wrote:", but not a remark such as "On line 5 you wrote:". */
const ATTRIBUTION = /^On\s.+\s(?<!\b(?:you|I|we|they|he|she)\s)wrote\s?[:：]$/i;
const SIGNATURE =
  /^(?:--|—|Sent from (?:my|Mail|Outlook|Yahoo|Proton)\b.{0,40}|Get Outlook for .{0,80}|Reply to this email directly.*)$/;

function unquoted(line: string | undefined): string {
  return (line ?? "").replace(/^[\s>]+/, "").trimEnd();
}

/** Whether the message that an e-mail replies to starts at this line. */
export function startsEmailTail(source: readonly string[], index: number): boolean {
  const line = unquoted(source[index]);
  if (ATTRIBUTION.test(line) || /^-{3,} ?Original Message ?-{3,}$/i.test(line)) return true;
  // Mail programs wrap a long attribution, which always holds a time or a year.
  if (/^On\s/.test(line) && /\d:\d\d|\b20\d\d\b/.test(line) && !/[.!?]$/.test(line)) {
    const next = unquoted(source[index + 1]);
    return /(?:^|>\s?|@\S{1,80} )wrote:$/.test(next);
  }
  return (
    /^_{3,}$/.test(line) && /^\**From[:：]/.test(unquoted(source[index + 1]) || unquoted(source[index + 2]))
  );
}

export function startsSignature(line: string): boolean {
  return SIGNATURE.test(line.trim());
}
