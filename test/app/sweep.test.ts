import { expect, test, vi } from "vitest";
import { note } from "../store/fixtures.ts";
import { START } from "../support/clock.ts";
import { PATIENTLY } from "../support/serve.ts";
import { decided, latch, probeOf, REPOSITORY, startService } from "./harness.ts";

const item = (number: number, isPull: boolean, ...labels: string[]) => ({
  number,
  isPull,
  labels,
  updatedAt: START,
});

test("a sweep wakes changed pull requests, tasks, issues with a ledger, and at first the active keys", async () => {
  const app = await startService(({ number, ledger }) =>
    decided({ isActive: number === 1, events: ledger.length === 0 ? [note("seen")] : [] }),
  );
  await app.wake(1, 2, 3);
  app.takeDecided();
  app.client.updatedSince.mockResolvedValue([
    item(2, false),
    item(4, true),
    item(5, false, "slicewise"),
    item(6, false, "bug"),
  ]);
  await app.service.sweep();
  await app.service.idle();
  expect(app.takeDecided()).toEqual([1, 2, 4, 5]);
});

test("a change wakes its key once, though lists overlap, and none is passed over after a failure", async () => {
  const app = await startService();
  const changed = async (...numbers: number[]) => {
    const items = numbers.map((number) => ({ ...item(number, true), updatedAt: START + number }));
    app.client.probe.mockResolvedValue(probeOf({ newest: items }));
    app.client.updatedSince.mockResolvedValue(items);
    await app.advance(60_000);
    return app.takeDecided();
  };
  await app.restart(60);
  expect(await changed(4)).toEqual([4]);
  expect(await changed(4)).toEqual([]);
  app.client.updatedSince.mockRejectedValueOnce(new Error("502"));
  expect(await changed(5, 4)).toEqual([]);
  expect(await changed(5, 4)).toEqual([5]);
  const overlapping = START + 4 - 120_000;
  expect(app.client.updatedSince.mock.calls.flat()).toEqual([null, -120_000, overlapping, overlapping]);
  expect(app.takeErrors()).toEqual(["502"]);
});

test("a change that the list does not show yet is looked for until it does", async () => {
  const app = await startService();
  await app.restart(60);
  app.client.probe.mockResolvedValue(probeOf({ newest: [item(4, false)] }));
  await app.advance(60_000);
  app.client.updatedSince.mockResolvedValue([item(4, false, "slicewise")]);
  await app.advance(60_000);
  expect(app.takeDecided()).toEqual([4]);
});

test("a pull request whose time the list never shows is woken once, and the list is soon left alone", async () => {
  const app = await startService();
  await app.restart(60);
  app.client.probe.mockResolvedValue(probeOf({ newest: [item(4, true)] }));
  const woken = [];
  for (let sweeps = 0; sweeps < 4; sweeps++) {
    await app.advance(60_000);
    woken.push(app.takeDecided());
  }
  expect(woken).toEqual([[4], [], [], []]);
  expect(app.client.updatedSince).toHaveBeenCalledTimes(3);
});

test("the repositories of an installation that cannot be listed are not taken for lost", async () => {
  const app = await startService();
  app.github.repositories.mockImplementation(async (onError) => {
    onError(new Error("502"), REPOSITORY.installationId);
    return [];
  });
  await app.service.sweep();
  await app.wake(1);
  expect(app.takeDecided()).toEqual([1]);
  expect(app.takeErrors()).toEqual(["502"]);
});

test("sweeping goes on after the repositories could not be listed", async () => {
  const app = await startService();
  app.github.repositories.mockRejectedValueOnce(new Error("502"));
  await app.restart(60);
  await app.advance(60_000);
  expect(app.client.updatedSince).toHaveBeenCalledOnce();
  expect(app.takeErrors()).toEqual(["502"]);
});

test("a repository whose list fails stops neither its active keys nor the other repositories", async () => {
  const app = await startService(() => decided({ isActive: true }));
  await app.wake(1);
  app.takeDecided();
  app.github.repositories.mockResolvedValue([REPOSITORY, { ...REPOSITORY, id: 2 }]);
  app.client.updatedSince.mockRejectedValueOnce(new Error("502")).mockResolvedValueOnce([item(7, true)]);
  await app.service.sweep();
  await app.service.idle();
  expect(app.takeDecided()).toEqual([1, 7]);
  expect(app.takeErrors()).toEqual(["502"]);
});

test("while a probe keeps failing, the active keys are woken every ten minutes, not at every sweep", async () => {
  const app = await startService(() => decided({ isActive: true }));
  await app.wake(1);
  await app.restart(60);
  app.takeDecided();
  app.client.probe.mockRejectedValue(new Error("502"));
  const wokenAt = [];
  for (let minute = 1; minute <= 12; minute++) {
    await app.advance(60_000);
    if (app.takeDecided().length > 0) wokenAt.push(minute);
  }
  expect(wokenAt).toEqual([1, 11]);
  expect(app.takeErrors()).toHaveLength(12);
});

test("a repository that does not answer is asked once, and the others are swept on time", async () => {
  const app = await startService();
  const { open, opened } = latch();
  const hanging = { ...app.client, probe: vi.fn(() => opened.then(() => probeOf())) };
  app.github.repositories.mockResolvedValue([REPOSITORY, { ...REPOSITORY, id: 2 }]);
  app.github.repository.mockImplementation(({ id }) => (id === 2 ? hanging : app.client));
  await app.service.start(60);
  try {
    await vi.waitFor(
      async () => expect((await app.store.repositories.get(1)).sweptAt).not.toBeNull(),
      PATIENTLY,
    );
    app.clock.advance(60_000);
    await vi.waitFor(() => expect(app.client.probe).toHaveBeenCalledTimes(2), PATIENTLY);
  } finally {
    open();
  }
  await app.service.idle();
  expect(hanging.probe).toHaveBeenCalledOnce();
});

const added = [{ id: 2, name: "new", full_name: "owner/new" }];

test.each([
  ["installation", "created", { repositories: added }, ["new"]],
  ["installation_repositories", "added", { repositories_added: added }, ["new"]],
  ["installation", "unsuspend", {}, ["sample"]],
  ["installation", "deleted", { repositories: added }, []],
])("%s.%s sweeps what the App has gained", async (event, action, fields, names) => {
  const app = await startService();
  await app.deliver(event, { action, ...fields });
  expect(app.github.repository.mock.calls.map(([ref]) => `${ref.owner}/${ref.name}`)).toEqual(
    names.map((name) => `owner/${name}`),
  );
});
