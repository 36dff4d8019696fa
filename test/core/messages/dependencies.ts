import * as dependencies from "../../../src/core/messages/dependencies.ts";
import { chapter } from "./catalogue.ts";

const ms = { kind: "package", manifest: "package.json", name: "ms", source: null } as const;
const hook = { ...ms, name: "postinstall", source: "node fetch.js" };
const nothing = { added: [], loneLockfiles: [], others: [], unreadable: [] };

export const DEPENDENCIES = [
  chapter(dependencies, {
    plannedDependencies: [
      [
        {
          dependencies: [
            { ...ms, reason: "Reads cooking times." },
            { ...hook, kind: "install-script", reason: "Fetches the table of units." },
          ],
        },
      ],
    ],
    dependencyLines: [
      [{ ...nothing, added: [ms] }, false],
      [
        {
          added: [
            { ...ms, source: "npm:other@2" },
            { ...ms, kind: "override", name: "debug" },
            { kind: "index", manifest: "requirements.txt", name: "-i", source: "https://index.test" },
            { ...hook, kind: "script" },
            { kind: "script", manifest: "core/build.rs", name: "build.rs", source: null },
          ],
          loneLockfiles: ["web/yarn.lock"],
          others: ["Gemfile"],
          unreadable: ["api/pyproject.toml"],
        },
        true,
      ],
    ],
  }),
];
