import { createHmac } from "node:crypto";
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { SECOND } from "../core/model/time.ts";
import { DASHBOARD_PATH } from "./paths.ts";
import { isSameSecret } from "./secret.ts";

const SESSION_SECONDS = 14 * 24 * 60 * 60;

/**
 * A session is a cookie that holds its expiry time, signed with the token. So the browser never keeps the
 * token, every replica accepts the cookie, and a new token ends all sessions.
 */
export class Sessions {
  readonly #token: string;
  readonly #now: () => number;
  /**
   * The cookie's name depends on the token: cookies ignore the port, and two local servers must not share
   * one.
   */
  readonly #cookie: string;

  constructor(token: string, now: () => number) {
    this.#token = token;
    this.#now = now;
    this.#cookie = `slicewise-${this.#sign("name").slice(0, 6)}`;
  }

  isOpen(context: Context): boolean {
    const [end = "", signature = ""] = (getCookie(context, this.#cookie) ?? "").split(".");
    return isSameSecret(signature, this.#sign(`until ${end}`)) && this.#now() < Number(end);
  }

  /** Starts a session, or returns false if `given` is not the token. */
  open(context: Context, given: string): boolean {
    if (!isSameSecret(given.trim(), this.#token)) return false;
    const end = this.#now() + SESSION_SECONDS * SECOND;
    setCookie(context, this.#cookie, `${end}.${this.#sign(`until ${end}`)}`, {
      path: DASHBOARD_PATH,
      maxAge: SESSION_SECONDS,
      httpOnly: true,
      // Strict would ask for the token after every link from elsewhere, and no page changes anything.
      sameSite: "Lax",
      secure: /^https\b/i.test(context.req.header("x-forwarded-proto") ?? ""),
    });
    return true;
  }

  close(context: Context): void {
    deleteCookie(context, this.#cookie, { path: DASHBOARD_PATH });
  }

  #sign(text: string): string {
    return createHmac("sha256", this.#token).update(text).digest("hex");
  }
}
