/** What a test can see of the API's traffic, and how it can interfere. */

interface ApiRequest {
  /** A login such as `slicewise[bot]`; `app` for the App's JWT; `anonymous` without a good token. */
  readonly who: string;
  readonly method: string;
  /** The path, with its query string. */
  readonly path: string;
  /** The template in GitHub's OpenAPI description, or `/graphql`. Undefined for an unknown route. */
  readonly route: string | undefined;
  readonly requestBody: unknown;
}

export interface Exchange extends ApiRequest {
  /** The reply's HTTP status, or 0 if the connection was cut. */
  readonly status: number;
  /** The reply's JSON, if it had any. */
  readonly responseBody: unknown;
  /** Whether an interceptor made the reply up. */
  readonly injected: boolean;
}

export interface Fault {
  /** `after` lets the request take effect, and loses only its reply. */
  readonly when: "before" | "after";
  /** The HTTP status to answer with, or 0 to cut the connection. */
  readonly status: number;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
}

/** A hook that each request waits for. It returns a fault to inject, or undefined to let the request through. */
export type Interceptor = (request: ApiRequest) => Fault | undefined | Promise<Fault | undefined>;
