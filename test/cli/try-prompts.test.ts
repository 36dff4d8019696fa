import { getEventListeners } from "node:events";
import { PassThrough } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { expect, test, vi } from "vitest";
import { personAt } from "../../src/cli/try/ask.ts";
import type { Request } from "../../src/cli/try/inbox.ts";
import { agreeingMaintainer } from "../../src/cli/try/maintainer.ts";

const [DOWN, ENTER, CTRL_C, CTRL_D] = ["\u001B[B", "\r", "\u0003", "\u0004"];
const request = (kind: Request["kind"], number: number): Request => ({ kind, number, body: "" });

function terminal() {
  const [input, output, controller] = [new PassThrough(), new PassThrough(), new AbortController()];
  let screen = "";
  output.on("data", (chunk) => (screen += chunk));
  /** Waits for a text to be drawn, and then types. */
  async function at(text: string, keys: string) {
    await vi.waitFor(() => expect(stripVTControlCharacters(screen)).toContain(text), { timeout: 30_000 });
    screen = "";
    input.write(keys);
  }
  return { input, controller, at, person: personAt({ input, output, signal: controller.signal }) };
}

test.each([
  [3, 5],
  [4, 1],
  [5, 7],
])("choice %i on a result is a free comment of several lines on #%i", async (steps, on) => {
  const { person, at, controller } = terminal();
  const move = person.respond(request("result", 5), [5, 7]);
  await at("Comment on pull request #7", DOWN.repeat(steps) + ENTER);
  await at("Your comment", `@slicewise why?${ENTER}And how?${ENTER}${ENTER}`);
  expect(await move).toEqual({ on, body: "@slicewise why?\nAnd how?" });
  expect(getEventListeners(controller.signal, "abort")).toEqual([]);
});

test("an empty reply leads back to the menu", async () => {
  const { person, at } = terminal();
  const move = person.respond(request("plan", 1), []);
  await at("Ask for a fix", DOWN + ENTER);
  await at("What should change?", ENTER);
  await at("Do you accept this plan?", ENTER);
  expect(await move).toEqual({ on: 1, body: "/uat accept" });
});

test("an answer that there is nothing to build can be taken, or replied to", async () => {
  const { person, at } = terminal();
  const reply = person.respond(request("nothing", 1), []);
  await at("Does that settle it?", DOWN + ENTER);
  // In a line that has text, Ctrl-D is only an editing key.
  await at("What should the planner know?", `It fails${CTRL_D} on Windows${ENTER}`);
  expect(await reply).toEqual({ on: 1, body: "/sw answer It fails on Windows" });

  const agreement = person.respond(request("nothing", 1), []);
  await at("Does that settle it?", ENTER);
  expect(await agreement).toBe("settle");
});

test.each<[string, (it: ReturnType<typeof terminal>) => unknown]>([
  ["Ctrl-C", ({ input }) => input.write(CTRL_C)],
  ["Ctrl-D", ({ input }) => input.write(CTRL_D)],
  ["the end of the input", ({ input }) => input.end()],
  ["a broken terminal", ({ input }) => input.destroy(new Error("read EIO"))],
  ["a signal", ({ controller }) => controller.abort()],
])("%s stops the trial at a prompt", { timeout: 30_000 }, async (_, interrupt) => {
  const it = terminal();
  const move = it.person.respond(request("result", 5), [5]);
  await it.at("Do you accept this result?", "");
  interrupt(it);
  expect(await move).toBe("stop");
});

test("input that closed before the prompt is no consent, and stops the trial", {
  timeout: 30_000,
}, async () => {
  const { input, person } = terminal();
  await new Promise((closed) => input.destroy().on("close", closed));
  expect([await person.consents(), await person.respond(request("plan", 1), [])]).toEqual([false, "stop"]);
});

test("--yes makes each remark once, and gives up on an accept that is turned down twice", async () => {
  const maintainer = agreeingMaintainer(["@slicewise why?"]);
  const [plan, result] = [request("plan", 1), request("result", 5)];
  const moves = [];
  for (const each of [plan, result, result, result]) moves.push(await maintainer.respond(each, []));
  expect(moves).toEqual([
    { on: 1, body: "/uat accept" },
    { on: 5, body: "@slicewise why?" },
    { on: 5, body: "/uat accept" },
    { on: 5, body: "/uat accept" },
  ]);
  await expect(maintainer.respond(result, [])).rejects.toThrow("Run without --yes");
  await expect(maintainer.respond(request("stuck", 1), [])).rejects.toThrow("Run without --yes");
});
