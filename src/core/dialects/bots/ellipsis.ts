import type { Dialect } from "../reading.ts";

/** Ellipsis has no severity marker. Its `[!IMPORTANT]` and `[!CAUTION]` alerts only frame a summary. */
export const ellipsis: Dialect = {
  name: "ellipsis",
  logins: ["ellipsis-dev[bot]"],
  neverRates: true,
  read: () => [],
};
