import { expect, test } from "vitest";
import { OLD } from "../pipeline/guarded.ts";
import { Conversation } from "./conversation.ts";

function talkWithGuard(path: string) {
  const talk = new Conversation();
  talk.scene.guardedTests = [{ ...OLD, path }];
  for (const { files } of talk.scene.commits.values()) files[path] = 'it("waves")';
  return talk;
}

test.for([OLD.path, "checks/wave.js"])("a person who skips %s gets a note, which holds nothing", (path) => {
  const talk = talkWithGuard(path);
  talk.push({ [path]: 'describe.skip("waves")' });
  expect([talk.gate.state, talk.open]).toEqual(["success", []]);
  expect(talk.gate.summary).toContain('It proved C2 ("It waves") of #7, which colleague accepted.');
});

test("a diff that GitHub does not give holds nothing, and the gate says what it could not check", () => {
  const talk = talkWithGuard(OLD.path);
  const answer = talk.scene.answer.bind(talk.scene);
  talk.scene.answer = (request) => (request.kind === "diffIfAny" ? null : answer(request));
  talk.look();
  expect(talk.gate).toMatchObject({ state: "success", summary: expect.stringContaining("may go unnoted") });
});
