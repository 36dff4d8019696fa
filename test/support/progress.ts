/** What a command wrote to stderr, apart from the lines of progress that a slow machine brings about. */
export const withoutProgress = (stderr: string) => stderr.replace(/^.* \(\d+:\d\d\)(\n|$)/gm, "");
