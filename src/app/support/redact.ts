const HIDDEN = "[hidden]";

/** These secrets are made while the server runs, so only their shape is known. */
const SHAPES = [
  /\b(?:gh[pousr]|github_pat)_[\w.-]+/g,
  /\beyJ[\w-]+\.[\w-]+\.[\w-]+/g,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?/g,
  /(?<=:\/\/[^\s/:@]{0,200}:)[^\s/]+(?=@)/g,
  // Artifacts and logs are downloaded from signed addresses.
  /(?<=[?&](?:sig|signature|token|jwt|password|x-amz-signature)=)[^\s&"']+/gi,
];

/** Makes a function that takes secrets out of a text. A library's error may quote anything that it was given. */
export function redactor(secrets: readonly (string | undefined)[]): (text: string) => string {
  const known = secrets.filter((secret): secret is string => Boolean(secret));
  return (text) =>
    [...known, ...SHAPES].reduce<string>((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}
