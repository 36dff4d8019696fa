import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { ACTIONS } from "../../src/cli/detect/guess/actions.ts";
import { isRunning, startOrigin, TOKEN } from "../runner/origin.ts";
import { runWorkflow, startWorkflow } from "./engine-run.ts";

/** JSON is YAML too. */
const workflow = (jobs: Record<string, object>, rest: object = {}) =>
  JSON.stringify({
    on: "workflow_dispatch",
    jobs: Object.fromEntries(
      Object.entries(jobs).map(([id, job]) => [
        id,
        { "runs-on": "ubuntu-latest", steps: [{ run: "true" }], ...job },
      ]),
    ),
    ...rest,
  });
const steps = (...list: object[]) => workflow({ job: { steps: list } });

/** The log without the engine's own lines. */
const printed = (log = "") => log.split("\n").filter((line) => line && !line.startsWith("##["));

test("jobs follow their conditions and needs, and pass outputs on", async () => {
  const { jobs } = await runWorkflow(
    workflow({
      last: {
        needs: ["first", "red"],
        if: "always()",
        steps: [{ run: "echo ${{ needs.first.outputs.word }} ${{ needs.red.result }}" }],
      },
      first: {
        if: "${{ inputs.kind == 'AGENT' }}",
        outputs: { word: "${{ steps.say.outputs.word }}" },
        steps: [{ id: "say", run: 'echo word=hello >> "$GITHUB_OUTPUT"' }],
      },
      other: { if: "inputs.kind == 'verify'" },
      red: { steps: [{ run: "exit 1" }] },
      afterRed: { needs: "red", if: "inputs.kind != 'always()'" },
    }),
    { inputs: { kind: "agent" } },
  );

  expect(Object.fromEntries(Object.entries(jobs).map(([id, job]) => [id, job.conclusion]))).toEqual({
    first: "success",
    other: "skipped",
    red: "failure",
    afterRed: "skipped",
    last: "success",
  });
  expect(printed(jobs.last?.log)).toEqual(["hello failure"]);
});

test("a job's permissions replace the workflow's", async () => {
  const text = workflow(
    { a: {}, b: { permissions: { actions: "read", issues: "none" } } },
    { permissions: { contents: "write" } },
  );
  const { jobs } = await runWorkflow(text);

  expect([jobs.a?.permissions, jobs.b?.permissions]).toEqual([{ contents: "write" }, { actions: "read" }]);
});

test("after a failed step, only steps that ask for it run", async () => {
  const { jobs } = await runWorkflow(
    steps(
      { run: "exit 1", "continue-on-error": true },
      { run: "echo tolerated; false; echo unreached" },
      { run: "echo skipped" },
      { if: "failure()", run: "echo on-failure" },
      { if: "always()", run: "echo ${{ job.status }} ${{ '}}' }}" },
    ),
  );

  expect(printed(jobs.job?.log)).toEqual(["tolerated", "on-failure", "failure }}"]);
  expect(jobs.job?.conclusion).toBe("failure");
});

test("variables are layered, and steps add to them and to PATH", async () => {
  const add = `printf 'E<<END\\none\\ntwo\\nEND\\n' >> "$GITHUB_ENV"; echo /first >> "$GITHUB_PATH"`;
  const show = {
    env: { D: "${{ env.C }}-step" },
    run: 'echo $A $B $C $D $E "${PATH%%:*}" $GITHUB_RUN_ID $GITHUB_REF_NAME',
  };
  const text = workflow(
    { job: { env: { C: "${{ vars.WHO }}" }, steps: [{ run: add }, show] } },
    { env: { B: 2, C: "no" } },
  );
  const { jobs } = await runWorkflow(text, { env: { A: "machine", B: "no" }, variables: { WHO: "job" } });

  expect(printed(jobs.job?.log)).toEqual(["machine 2 job job-step one two /first 5000 main"]);
});

test("a step inherits nothing, is given no secret unasked, and its folders are removed", async () => {
  const { jobs } = await runWorkflow(steps({ run: "env" }), { secrets: { KEY: "dummy-secret" } });
  const env = Object.fromEntries(printed(jobs.job?.log).map((line) => line.split("=")));

  const others = Object.keys(env).filter(
    (name) => !/^(SSL_CERT_|NODE_EXTRA_CA|GIT_SSL_|GITHUB_|RUNNER_|PWD$|SHLVL$|_$)/.test(name),
  );
  expect(others.toSorted()).toEqual(["CI", "HOME", "LANG", "PATH", "RUSTUP_HOME", "SLICEWISE_ISOLATION"]);
  expect(jobs.job?.log).not.toContain("***");
  expect([env.HOME, env.GITHUB_WORKSPACE, env.RUNNER_TEMP].map(existsSync)).toEqual([false, false, false]);
});

test("secrets are masked, and stop-commands is obeyed", async () => {
  const run = `echo \${{ secrets.KEY }} \${{ github.token }}; echo ::add-mask::hidden; echo hidden
    echo ::stop-commands::go; echo ::add-mask::shown; echo ::go::; echo shown`;
  const { jobs } = await runWorkflow(steps({ name: "Print", run }), { secrets: { KEY: "dummy-secret" } });

  expect(printed(jobs.job?.log)).toEqual(["*** ***", "***", "::add-mask::shown", "shown"]);
});

test("a local action gets its inputs and defaults from the checked-out commit", async () => {
  await using origin = await startOrigin({
    "greet/action.yml": `inputs: { first-name: { default: nobody }, token: { default: "\${{ github.token }}" } }
runs: { using: node24, main: main.cjs }`,
    "greet/main.cjs": `console.log(process.env["INPUT_FIRST-NAME"], process.env.INPUT_TOKEN === "${TOKEN}")`,
  });
  origin.commit({ "greet/main.cjs": "" });
  const text = steps(
    { uses: "actions/checkout@v7" },
    { uses: "./greet" },
    { uses: "./greet", with: { "first-name": "${{ github.actor }}" } },
  );
  const { jobs } = await runWorkflow(text, { origin, sha: origin.head });

  expect(printed(jobs.job?.log)).toEqual(["nobody true", "maintainer true"]);
});

test.each([
  [{}, "success"],
  [{ "persist-credentials": false }, "failure"],
])("after a checkout with %j, looking for its credentials ends in %s", async (inputs, conclusion) => {
  await using origin = await startOrigin();
  const text = steps(
    { uses: "actions/checkout@v7", with: inputs },
    { run: "cat README.md; grep -q AUTHORIZATION .git/config" },
  );
  const { jobs } = await runWorkflow(text, { origin, sha: origin.head });

  expect([printed(jobs.job?.log), jobs.job?.conclusion]).toEqual([["Sample"], conclusion]);
});

test("a directory is uploaded without its hidden files", async () => {
  const { artifacts } = await runWorkflow(
    steps(
      { uses: "actions/setup-node@v7", with: { "node-version": 24 } },
      { run: "mkdir -p out/deep; printf a > out/deep/a; touch out/.env" },
      { uses: "actions/upload-artifact@v7", with: { name: "files", path: "out" } },
    ),
  );

  expect(artifacts).toEqual({ files: { "deep/a": "a" } });
});

test("a job trusts the certificates that this machine does", async () => {
  vi.stubEnv("SSL_CERT_FILE", "/etc/company.pem");
  const { jobs } = await runWorkflow(steps({ run: "echo $SSL_CERT_FILE" }));

  expect(printed(jobs.job?.log)).toEqual(["/etc/company.pem"]);
});

test("every set-up step that init writes, and a service, give way to the machine's own", async () => {
  const inputs = { key: "${{ hashFiles('go.sum') }}", "install-only": true };
  const installs = [
    "npm install --global ./none",
    "true && python -m pip install ./none",
    "rustup default none",
  ];
  const list = [
    ...Object.values(ACTIONS).map((action) => ({ uses: action.split(" ")[0], with: inputs })),
    ...installs.map((run) => ({ run })),
  ];
  const { jobs } = await runWorkflow(
    workflow({ job: { services: { db: { image: "postgres" } }, steps: list } }),
  );

  expect(jobs.job?.conclusion).toBe("success");
  expect(printed(jobs.job?.log)).toEqual([
    expect.stringContaining("the service db must already run"),
    ...list.map(() => expect.stringContaining("uses the programs on this machine's PATH")),
  ]);
});

test.each([
  [{ uses: "actions/labeler@v6" }, /cannot run actions\/labeler@v6/],
  [{ uses: "golangci/golangci-lint-action@v9" }, /cannot run golangci/],
  [{ uses: "./missing" }, /no action.yml in .\/missing/],
  [{ uses: "actions/upload-artifact@v7", with: { path: "a", archive: false } }, /lacks archive/],
  [
    { uses: "actions/upload-artifact@v7", with: { path: "a", "if-no-files-found": "error" } },
    /No files were found/,
  ],
  [{ run: "echo ${{ nothing.here }}" }, /Cannot evaluate `nothing.here`/],
  [{ run: "true", if: "secrets.KEY" }, /Cannot evaluate/],
  [{ run: "sleep 600", "timeout-minutes": 0.001 }, /timed out/],
])("the step %j fails loudly", async (step, message) => {
  const { jobs } = await runWorkflow(steps(step));

  expect(jobs.job).toMatchObject({ conclusion: "failure", log: expect.stringMatching(message) });
});

test.each([
  [{ a: { strategy: {} } }, /cannot run[^]*strategy/],
  [{ a: { needs: "b" } }, /needs b, which does not exist/],
  [{ a: { needs: "b" }, b: { needs: "a" } }, /wait for each other/],
])("a workflow with the jobs %j is refused", async (jobs, message) => {
  await expect(runWorkflow(workflow(jobs))).rejects.toThrow(message);
});

test("cancelling kills what the job started, and runs only its always() steps", async () => {
  const cancellation = new AbortController();
  const text = steps(
    { run: "sleep 600 > /dev/null 2>&1 & echo $!" },
    { run: "sleep 600 & echo $!; wait" },
    { run: "echo skipped" },
    { if: "always()", run: "echo cleaned" },
  );
  const { jobs, done } = startWorkflow(text, { signal: cancellation.signal });
  await expect.poll(() => printed(jobs.job?.log), { timeout: 60_000 }).toHaveLength(2);
  const pids = printed(jobs.job?.log);
  expect(pids.map(isRunning)).toEqual([true, true]);

  cancellation.abort();
  await done;
  expect(jobs.job?.conclusion).toBe("cancelled");
  expect(printed(jobs.job?.log)).toEqual([...pids, "cleaned"]);
  await expect.poll(() => pids.map(isRunning), { timeout: 60_000 }).toEqual([false, false]);
});
