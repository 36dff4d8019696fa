/** Samples of what is said about services and screenshots. */

import * as services from "../../../src/core/messages/services.ts";
import type { CommandRun } from "../../../src/ticket/result.ts";
import { chapter } from "./catalogue.ts";
import { plan, URL } from "./fixtures.ts";

const BOTH = [
  { name: "db", port: 5432, startSeconds: 60 },
  { name: "web", port: 3000, run: "npm start", startSeconds: 60 },
];
const ran = (fields: Partial<CommandRun>): CommandRun => ({
  stage: "verify",
  command: "npm run e2e",
  exitCode: 0,
  output: "",
  flaky: false,
  ...fields,
});
const pictured = [
  ran({ screenshots: ["1-home.png"] }),
  ran({ command: plan.criteria[0]!.command, screenshots: ["2-empty.png", "2-full.png"] }),
];

export const SERVICES = [
  chapter(services, {
    serviceIsDown: [
      [ran({ output: "[The service web exited with 1 as it started.]\nNo such table: items" })],
    ],
    plannedServices: [[BOTH]],
    servicesReached: [
      [BOTH, [ran({ without: ["web"] })], plan.criteria],
      [
        BOTH,
        plan.criteria.map(({ id, command }) => ran({ command, reached: id === "C2" ? [] : ["web"] })),
        plan.criteria,
      ],
    ],
    serviceGaps: [[[ran({ without: ["web"] })]], [[ran({ stage: "proof-base", without: ["web"] })]]],
    ranWithout: [[ran({ without: ["web"] })]],
    screenshotList: [[pictured, plan.criteria]],
    screenshotLink: [[pictured, URL]],
  }),
];
