import { devNull } from "node:os";

/** Without the person's git settings, so that no proxy or credential helper sees the stand-in's token. */
export const BARE_ENVIRONMENT = {
  PATH: process.env.PATH ?? "",
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
};
