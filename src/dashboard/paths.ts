import type { TaskName } from "../core/view/values.ts";

export const DASHBOARD_PATH = "/dashboard";
export const SIGN_OUT_PATH = `${DASHBOARD_PATH}/sign-out`;

export function taskPath({ repository, number }: TaskName): string {
  return `${DASHBOARD_PATH}/${repository.split("/").map(encodeURIComponent).join("/")}/${number}`;
}

/** For a dashboard on this machine, where no proxy would log the token. `server` is any address of its. */
export function signInLink(server: string, token: string): string {
  return new URL(`${DASHBOARD_PATH}?token=${encodeURIComponent(token)}`, server).href;
}
