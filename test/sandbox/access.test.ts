import { expect, test, vi } from "vitest";
import { appJwt, at, REPO, refusal, startHub } from "./hub.ts";

test("the App finds its installation and repositories", async () => {
  const { jwt, app, standIn } = await startHub();
  expect((await jwt.apps.getAuthenticated()).data).toMatchObject({ id: standIn.app.id, slug: "slicewise" });
  expect((await jwt.apps.listInstallations()).data).toMatchObject([{ id: standIn.app.installationId }]);
  expect((await jwt.apps.getRepoInstallation(at)).data.id).toBe(standIn.app.installationId);
  expect((await app.apps.listReposAccessibleToInstallation()).data.repositories).toMatchObject([
    { full_name: REPO },
  ]);
  expect((await app.repos.get(at)).data.default_branch).toBe("main");
  expect((await app.rateLimit.get()).data.rate.limit).toBe(5000);
});

test("a JWT must be the App's own, and current", async () => {
  const { standIn, client, app, jwt } = await startHub();
  const now = Date.now() / 1000;
  const bad = [{ iss: 1 }, { exp: now - 1 }, { exp: now + 3600 }, { iat: now + 300 }].map((claims) =>
    appJwt(standIn, claims),
  );
  for (const token of [...bad, `${appJwt(standIn).slice(0, -8)}AAAAAAAA`]) {
    expect(await refusal(client(token).apps.getAuthenticated())).toMatch(/^401/);
  }
  expect(await refusal(app.apps.getAuthenticated())).toMatch(/^401/);
  expect(await refusal(jwt.repos.get(at))).toMatch(/^401/);
});

test("an installation token dies after an hour of real time", async () => {
  const { app } = await startHub();
  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 3_600_001);
  expect(await refusal(app.repos.get(at)).finally(() => later.mockRestore())).toMatch(/^401 Bad credentials/);
});

test("an installation token has the manifest's permissions, or fewer", async () => {
  const { app, jwt, installation, client, commit } = await startHub();
  const sha = await commit("topic", { a: "a" });
  expect(await refusal(app.repos.createCommitStatus({ ...at, sha, state: "success" }))).toMatch(
    /^403 Resource not accessible/,
  );
  expect(await refusal(app.repos.getBranchProtection({ ...at, branch: "main" }))).toMatch(/^403/);
  expect(await refusal(app.users.getAuthenticated())).toMatch(/^403/);

  const narrow = (permissions: object) =>
    jwt.apps.createInstallationAccessToken({ ...installation, permissions });
  const reader = client((await narrow({ issues: "read" })).data.token);
  expect((await reader.issues.listForRepo(at)).data).toEqual([]);
  expect(await refusal(reader.issues.create({ ...at, title: "No" }))).toMatch(/^403/);
  expect(await refusal(narrow({ workflows: "write" }))).toMatch(/^422/);
});

test("the App writes nothing until it is installed", async () => {
  const { app, standIn, sent } = await startHub({ installed: false });
  expect((await app.apps.listReposAccessibleToInstallation()).data.total_count).toBe(0);
  expect(await refusal(app.issues.create({ ...at, title: "Early" }))).toMatch(/^403/);
  standIn.install(REPO);
  expect(sent("installation_repositories.added")).toMatchObject([
    { repositories_added: [{ full_name: REPO }] },
  ]);
  expect((await app.issues.create({ ...at, title: "Now" })).status).toBe(201);
});

test("the permission endpoint maps roles as GitHub does", async () => {
  const { app, visitor } = await startHub();
  const level = async (username: string) => {
    const { data } = await app.repos.getCollaboratorPermissionLevel({ ...at, username });
    return `${data.permission} ${data.role_name}`;
  };
  expect(
    await Promise.all(["maintainer", "developer", "triager", "visitor", "linter[bot]"].map(level)),
  ).toEqual(["admin admin", "write write", "read triage", "read read", "none none"]);
  expect(await refusal(level("nobody"))).toMatch(/^404/);
  expect((await visitor.users.getAuthenticated()).data.login).toBe("visitor");
  expect((await app.users.getByUsername({ username: "linter[bot]" })).data.type).toBe("Bot");
});

test("without a token one may read and no more", async () => {
  const { client } = await startHub();
  expect((await client().repos.get(at)).status).toBe(200);
  expect(await refusal(client().issues.create({ ...at, title: "No" }))).toMatch(/^401/);
  expect(await refusal(client().graphql("{ viewer { login } }"))).toMatch(/^401/);
  expect(await refusal(client("wrong").repos.get(at))).toMatch(/^401/);
});
