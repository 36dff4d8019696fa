/** The ways GitHub says no. REST and GraphQL each word a Refusal in their own format. */

/** What a REST refusal carries beside its message and errors. */
interface Extras {
  readonly headers?: Readonly<Record<string, string>>;
  readonly fields?: object;
}

export class Refusal extends Error {
  readonly status: number;
  readonly errors: readonly unknown[] | undefined;
  readonly extras: Extras;

  constructor(status: number, message: string, errors?: readonly unknown[], extras: Extras = {}) {
    super(message);
    this.status = status;
    this.errors = errors;
    this.extras = extras;
  }
}

/** Words a refusal for git and browsers, which ask for a password on a 401. Any other error is rethrown. */
export function plainRefusal(error: unknown): Response {
  if (!(error instanceof Refusal)) throw error;
  const headers = { "www-authenticate": 'Basic realm="GitHub"', "content-type": "text/plain" };
  return new Response(error.message, { status: error.status, headers });
}

export function found<T>(value: T | undefined, message = "Not Found"): T {
  if (value === undefined) throw new Refusal(404, message);
  return value;
}

/** What an App hears when its token does not reach something. */
export function notAccessible(): Refusal {
  return new Refusal(403, "Resource not accessible by integration");
}

export function invalid(resource: string, field: string, code: string, message?: string): Refusal {
  return new Refusal(422, "Validation Failed", [{ resource, field, code, message }]);
}

/** Something that GitHub has and the stand-in lacks must never pass for an answer. */
export function unimplemented(what: string): Refusal {
  return new Refusal(501, `The GitHub stand-in does not implement ${what}.`);
}

export function limitLength(resource: string, field: string, text: string, limit: number): string {
  // GitHub counts code points, of which a string never has more than its length.
  if (text.length > limit && Array.from(text).length > limit) {
    throw invalid(resource, field, "custom", `${field} is too long (maximum is ${limit} characters)`);
  }
  return text;
}

export function checkedBody(resource: string, body: string): string {
  return limitLength(resource, "body", body, 65_536);
}

export function checkedComment(resource: string, body: string): string {
  if (body.trim() === "") throw invalid(resource, "body", "custom", "body cannot be blank");
  return checkedBody(resource, body);
}

export function checkedTitle(resource: string, title: string): string {
  if (title.trim() === "") throw invalid(resource, "title", "missing_field");
  return limitLength(resource, "title", title, 256);
}
