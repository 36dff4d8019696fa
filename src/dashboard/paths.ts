import type { TaskName } from "../core/view/values.ts";

export const DASHBOARD_PATH = "/dashboard";
export const GATES_PATH = `${DASHBOARD_PATH}/gates`;
export const TRENDS_PATH = `${DASHBOARD_PATH}/trends`;
export const SIGN_OUT_PATH = `${DASHBOARD_PATH}/sign-out`;

export function taskPath({ repository, number }: TaskName): string {
  return `${DASHBOARD_PATH}/${repository.split("/").map(encodeURIComponent).join("/")}/${number}`;
}

/**
 * A link with the token in it, for a local dashboard, where no proxy logs it. `server` is any URL on that
 * host.
 */
export function signInLink(server: string, token: string): string {
  return new URL(`${DASHBOARD_PATH}?token=${encodeURIComponent(token)}`, server).href;
}
