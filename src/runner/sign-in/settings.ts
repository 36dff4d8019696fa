import { NeedsPerson, type Variables } from "../support/job.ts";

/** The variables of a sign-in. Those that become part of an address are checked, so that none can change it. */
export class Settings {
  readonly #env: Variables;

  constructor(env: Variables) {
    this.#env = env;
  }

  /** An unset secret arrives as an empty string, and a pasted one often with a line break. */
  text(name = ""): string {
    return this.#env[name]?.trim() ?? "";
  }

  matching(name: string, form: RegExp, example: string): string {
    if (form.test(this.text(name))) return this.text(name);
    throw new NeedsPerson(`${name} is malformed. Set it to a value like ${example}.`);
  }

  /** One part of a host's name or of a path. */
  word(name: string, example: string): string {
    return this.matching(name, /^[a-z\d][a-z\d-]*$/i, example);
  }

  url(name: string, otherwise: string): string {
    const url = (this.text(name) || otherwise).replace(/\/+$/, "");
    if (/^https?:\/\/[^@?#\s]+$/.test(url) && URL.canParse(url)) return url;
    throw new NeedsPerson(
      `${name} is not a base URL. Set it to one like ${otherwise}, with no password or query, or remove it.`,
    );
  }

  /** The header that carries a key. In `authorization` it is a bearer token. */
  keyHeader(name: string, header: string): Record<string, string> {
    const key = this.text(name);
    if (/^[!-~]+$/.test(key)) return { [header]: header === "authorization" ? `Bearer ${key}` : key };
    throw new NeedsPerson(
      `The secret ${name} holds a space or a special character. Set it to the key alone.`,
    );
  }

  headers(name: string | undefined): Record<string, string> {
    const lines = this.text(name).split("\n");
    return Object.fromEntries(
      lines
        .filter((line) => line.trim())
        .map((line) => {
          const [, header, value = ""] = /^([\w-]+):\s*([ -~]+)$/.exec(line.trim()) ?? [];
          if (header) return [header.toLowerCase(), value];
          throw new NeedsPerson(`The secret ${name} is malformed. Give one "Name: value" on each line.`);
        }),
    );
  }
}
