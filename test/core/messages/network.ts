/** Samples of what is said about a restricted network. */

import { NO_COST, type Refusals } from "../../../src/core/ledger/state.ts";
import * as network from "../../../src/core/messages/network.ts";
import { chapter } from "./catalogue.ts";
import { HEAD, NOON, URL } from "./fixtures.ts";

const unlisted = (host: string, by = "npm ci") => ({ host, by, why: "unlisted" as const });
const one: Refusals = { hosts: [unlisted("cdn.example.com")], unproxied: [] };
const many: Refusals = {
  hosts: [
    unlisted(`registry.example.com.${"data.".repeat(20)}example.net`),
    unlisted("cdn.example.com:8443", "`x` @maintainer\n/uat accept"),
    { host: "api.example.com", by: "reviewer", why: "reader" },
    { host: "inner.example.com", by: "builder", why: "address" },
    ...Array.from({ length: 9 }, (_, index) => unlisted(`h${index}.example.com`)),
  ],
  unproxied: ["./gradlew test"],
};
const learning = { branch: "main", subject: "", head: HEAD, hosts: ["registry.example.com"], url: URL };
const settled = { id: "1-4-abc", outcome: "failed", url: URL, cost: NO_COST, seq: 9, at: NOON } as const;

export const NETWORK = [
  chapter(network, {
    learningHosts: [["main"]],
    hostsInForce: [
      [{ ...learning, isComplete: true }, []],
      [{ ...learning, hosts: [], isComplete: false }, ["*.example.org"]],
    ],
    refusedHosts: [[one], [many]],
    linesToAllow: [[["cdn.example.com"]]],
    harmlessRefusals: [[one]],
    agentNeedsHost: [["Building s1", { ...settled, reason: "The fonts are on cdn.example.com." }]],
    verificationNeedsHost: [[8, 12, network.refusedHosts(one)]],
  }),
];
