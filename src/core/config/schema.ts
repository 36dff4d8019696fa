import { z } from "zod";
import { AGENT_NAMES, DEFAULT_AGENT } from "../../ticket/agents.ts";
import { cacheProblem } from "../../ticket/caches.ts";
import { TIME_FOR_HUNKS } from "../../ticket/hunks.ts";
import { SERVICE_NAME } from "../../ticket/services.ts";
import { KNOWN_REVIEW_BOTS } from "../dialects/bots.ts";
import { BRANCH_NAME, isOwnBranch } from "../model/branches.ts";
import { patternProblem } from "../model/path-patterns.ts";
import { PARTS, TIERS } from "../model/roles.ts";
import { SEVERITIES, type Severity } from "../model/severity.ts";
import { testCommandProblem } from "../model/test-command.ts";
import { inAnyCase } from "./expectations.ts";
import { EXTENDS } from "./location.ts";
import { network } from "./network.ts";
import { looksLikePattern } from "./slips.ts";

const text = z.string().trim().min(1);
/** This is a separate schema from `text`, so that `readSettings` can tell a command from a name. */
export const command = z.string().trim().min(1);
const commands = z.array(command).default([]);
const variable = text.regex(/^[A-Za-z_]\w*$/, "Name one variable in each entry, without its value.");
/** Words that seem to mean "every bot". They are refused, since read as logins they would match no bot. */
const EVERY_BOT = inAnyCase(["all", "any", "default", "true", "yes", "on"]);
const LOGIN = new RegExp(String.raw`^(?!(?:${EVERY_BOT})$)[A-Za-z\d][\w-]*(?:\[bot\])?$`);
const ONE_BOT = "Name one bot in each entry, by its login without @.";
const bot = text.regex(LOGIN, ONE_BOT);
/** Words that seem to mean a kind of author. Read as logins, they would match nobody. */
const EVERYONE =
  /^(?:writers?|people|person|humans?|users?|reviewers?|maintainers?|members?|others|everyone|bots?)$/i;
const NO_PATTERNS = "This is matched as plain text, and not as a pattern. List each wording in full.";
const pattern = text.superRefine((value, context) => {
  const message = /\n|[,;/] /.test(value) ? "Give one path in each entry." : patternProblem(value);
  if (message) context.addIssue({ code: "custom", message });
});
/** JavaScript puts a key that is a whole number before the others, which would change which match is last. */
const orderedPattern = pattern.refine((value) => !/^\d+$/.test(value), "End a folder's name with a slash.");
const patterns = z.array(pattern).default([]);
const agent = z.union([
  ...AGENT_NAMES.map((name) => z.literal(name)),
  z.strictObject({ command: command.describe("The shell command that runs your own agent.") }),
]);
const baseBranch = text
  .regex(BRANCH_NAME, "Give a branch's plain name, such as develop.")
  .refine((name) => !isOwnBranch(name), "Name a branch that is not one of Slicewise's own.");
const cacheFolder = text.superRefine((value, context) => {
  const message = cacheProblem(value);
  if (message) context.addIssue({ code: "custom", message });
});
const count = z.int().positive();
const dollars = z.number().positive();

const perMillion = z
  .number()
  .nonnegative()
  .refine((value) => value <= 0 || value >= 0.001, "Give the dollars for a million tokens, and not for one.");
const price = z.strictObject({
  input: perMillion.describe("Dollars for a million tokens of input."),
  output: perMillion.describe("Dollars for a million tokens of output."),
  cacheRead: perMillion.optional().describe("For input read from the cache. By default, a tenth of input."),
  cacheWrite: perMillion.optional().describe("For input written to the cache. By default, 1.25 times input."),
});

const role = z.strictObject({
  agent: agent.optional().describe("The agent for this role alone."),
  tier: z.enum(TIERS).optional().describe("The tier of model that this role starts on."),
  effort: text.toLowerCase().optional().describe("The reasoning effort, as the agent's CLI names it."),
});

const gate = z.strictObject({
  slices: z.enum(SEVERITIES).default("MINOR").describe("On Slicewise's own pull requests."),
  others: z.enum(SEVERITIES).default("IMPORTANT").describe("On every other pull request."),
  bots: z
    .record(bot, z.enum([...SEVERITIES, "never"]))
    .default({})
    .describe("For one bot's findings, by its login. With never, they are listed and hold nothing."),
  paths: z
    .record(orderedPattern, z.enum(SEVERITIES))
    .default({})
    .describe(
      "For findings on a path or glob. The last that matches decides. If the bot has one too, the stricter does.",
    ),
  secondPerson: z.boolean().default(false).describe("Nobody clears, waives or accepts their own work."),
  uat: z.boolean().default(false).describe("Hold every pull request until a writer comments /uat accept."),
});

const review = z.strictObject({
  rounds: z
    .union([z.int().nonnegative(), z.literal("unlimited")])
    .default(3)
    .describe("Fix rounds for the plan and for each slice. With 0 there is one review and no automatic fix."),
  reviewers: z
    .union([z.literal([1, 3]), z.literal("auto")])
    .default(3)
    .describe(
      "3, one for each axis, or 1, who takes all three. auto, the default under process: auto, goes by size and risk.",
    ),
  quickFixes: z
    .boolean()
    .default(true)
    .describe(
      "A small /uat fix has one reviewer on a result, and none on a plan under process: auto. The default is false if reviewers is set to 3.",
    ),
  auto: z.boolean().default(false).describe("Review every pull request opened by someone with write access."),
  bots: z
    .array(text.regex(LOGIN, `${ONE_BOT} Leave the key out for all the known bots.`))
    .default([...KNOWN_REVIEW_BOTS])
    .describe("Logins of the bots whose findings count. A list replaces the default, and [] means none."),
  waitFor: z
    .array(bot)
    .default([])
    .describe(
      "Logins of the bots that must have reviewed the change before the gate opens. Their findings count.",
    ),
  moreBots: z
    .array(bot)
    .default([])
    .describe("Logins of more bots whose findings count, besides those in bots."),
});

const label = text
  .refine((value) => value.length <= 60, "Keep it within 60 characters.")
  .refine((value) => !/\n|[,;] /.test(value), "Give one label in each entry.")
  .refine((value) => !looksLikePattern(value), NO_PATTERNS);
const marker = text
  .refine((value) => value.length <= 200, "Keep it within 200 characters.")
  .refine((value) => !value.includes("\n"), "A marker must fit on one line.")
  .refine((value) => !looksLikePattern(value), NO_PATTERNS);

function bySeverity(entry: z.ZodString): Record<Severity | "none", z.ZodOptional<z.ZodArray<z.ZodString>>> {
  const meaning = (what: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
    z.array(entry).optional().describe(what);
  return {
    BLOCKER: meaning("These raise a BLOCKER."),
    IMPORTANT: meaning("These raise an IMPORTANT finding."),
    MINOR: meaning("These raise a MINOR finding."),
    none: meaning("These raise no finding."),
  };
}

const comments = z.strictObject({
  labels: z
    .strictObject(bySeverity(label))
    .prefault({})
    .describe("Your team's own labels, as words or emoji. One that is built in gets the new meaning."),
  markers: z
    .record(
      bot,
      z.strictObject({
        ...bySeverity(marker),
        fixed: z.array(marker).optional().describe("These say that a finding is fixed."),
      }),
    )
    .default({})
    .describe("By a bot's login, the literal text that marks its findings. The bot must be listed too."),
  unlabelled: z
    .record(
      bot.refine(
        (name) => name === "writers" || !EVERYONE.test(name),
        "Write writers for people, or else one bot's login.",
      ),
      z.enum(SEVERITIES),
    )
    .default({})
    .describe("The severity of a review thread that has no label: for writers, or by a bot's login."),
});

const proof = z.strictObject({
  test: command
    .superRefine((value, context) => {
      const message = testCommandProblem(value);
      if (message) context.addIssue({ code: "custom", message });
    })
    .optional()
    .describe(
      "The command that runs the changed tests, given as {files} or {folders}. By default, all of verify runs.",
    ),
  others: z
    .boolean()
    .default(false)
    .describe("Hold people's pull requests to the proof too. A writer's own are proven at each push."),
  acceptanceTests: z
    .boolean()
    .default(false)
    .describe(
      "Have another agent write tests for a plan's criteria, which builders and fixers cannot change.",
    ),
});

const checkout = z.strictObject({
  history: z
    .enum(["recent", "full"])
    .default("recent")
    .describe("recent is enough for git log. full brings every commit and tag."),
  submodules: z.boolean().default(false).describe("Check submodules out, at every depth."),
  lfs: z.boolean().default(false).describe("Download the files that Git LFS stores."),
});

const service = z.strictObject({
  port: count.max(65_535, "Give a port from 1 to 65535.").describe("The port on localhost where it listens."),
  run: command
    .optional()
    .describe("The command that serves a workspace after setup. Without one, the workflow provides it."),
  health: z
    .union([
      text.regex(/^\/\S*$/, "Give a path such as /health, or { command: ... }."),
      z.strictObject({ command: command.describe("A command that exits 0 while it is healthy.") }),
    ])
    .optional()
    .describe("A path that answers without an error, or a command. By default, the port must be open."),
  startSeconds: count.default(60).describe("Seconds that it may take to become healthy."),
});
const serviceName = text.regex(
  SERVICE_NAME,
  "Name it with up to 60 letters, digits, - and _, and do not start with a digit.",
);

const commits = z.strictObject({
  style: z
    .enum(["auto", "conventional", "plain"])
    .default("auto")
    .describe("The form of titles and commit subjects. auto follows the repository's history."),
  signOff: z.boolean().default(false).describe("End each commit's message with a Signed-off-by line."),
});

const limits = z.strictObject({
  parallel: count
    .default(3)
    .describe("Runs at one time in the repository. Under process: auto, the default is 6."),
  sliceLines: count.default(400).describe("Changed lines in a slice's first build. A larger one is split."),
  runMinutes: count
    .max(350, "Give at most 350, since GitHub ends a job after six hours.")
    .default(30)
    .describe("Minutes for one run's commands and agents."),
  checkMinutes: count
    .max(480, "Give at most 480, since any work that stands still for eight hours asks a person.")
    .default(60)
    .describe(
      "Minutes that a check, or a bot in review.waitFor, may stay pending before a person is asked. A running Actions job gets at least 420.",
    ),
  hunkSeconds: count
    .default(TIME_FOR_HUNKS.leastSeconds)
    .describe(
      "Seconds in which to find the lines that no test needs, if a fifth of the verification's time is less. Half of runMinutes is the most.",
    ),
  taskUsd: dollars.default(25).describe("Dollars for one task."),
  dailyUsd: dollars.default(50).describe("Dollars for the repository in a UTC day."),
  taskRuns: count.default(100).describe("Workflow runs for one task."),
  dailyRuns: count.default(300).describe("Workflow runs for the repository in a UTC day."),
});

export const configSchema = z.strictObject({
  setup: commands.describe("Commands that prepare a workspace, before a builder, a fixer or verification."),
  verify: commands.describe("Commands that must all exit 0 on every slice. No task starts without one."),
  env: z.array(variable).default([]).describe("Names of the job's variables that those commands may see."),
  secrets: z
    .array(variable)
    .default([])
    .describe("Like env, but their values are masked in all that leaves a job. A fork's code gets none."),
  checkout: checkout.prefault({}).describe("What a workspace holds besides the commit's own files."),
  caches: z
    .array(cacheFolder)
    .default([])
    .describe("Download caches in the runner's home, of which each workspace gets a copy."),
  services: z
    .record(serviceName, service)
    .default({})
    .describe("By name, the servers that must be up while commands run. They start in this order."),
  docker: z
    .boolean()
    .default(false)
    .describe("Let verification use Docker. The code under test can then forge its own result."),
  network: network.prefault({}).describe("What agents and the repository's commands may reach."),
  agent: agent
    .default(DEFAULT_AGENT)
    .describe(`The coding agent: ${AGENT_NAMES.join(", ")}, or a command of your own.`),
  transcripts: z
    .boolean()
    .default(false)
    .describe(
      "Keep each agent's transcript as an artifact, which every reader of the repository can download.",
    ),
  models: z
    .partialRecord(z.enum(TIERS), text)
    .default({})
    .describe("The model for each tier. Each agent has its own defaults."),
  prices: z
    .record(text.regex(/^\S+$/, "Name one model in each entry, as its requests do."), price)
    .default({})
    .describe("By a model's name, its rates, in place of the built-in ones."),
  roles: z.partialRecord(z.enum(PARTS), role).default({}).describe("Overrides for one role."),
  process: z
    .enum(["full", "auto"])
    .default("full")
    .describe(
      "With auto, a small change is built with no plan to accept, and reviews fit the size and risk.",
    ),
  research: z
    .enum(["quick", "standard", "deep", "auto"])
    .default("standard")
    .describe(
      "Whether one, two or three scouts read the code before a plan. auto, the default under process: auto, sends them only if the planner asks.",
    ),
  base: baseBranch.optional().describe("The branch where tasks land. By default, the default branch."),
  commits: commits.prefault({}).describe("How Slicewise words its commits and titles."),
  landing: z
    .enum(["task-branch", "trunk"])
    .default("task-branch")
    .describe("Whether slices merge into the task's branch and land together, or each into the base branch."),
  merge: z
    .enum(["auto", "manual"])
    .default("auto")
    .describe("With manual, a person presses every merge button."),
  gate: gate
    .prefault({})
    .describe("The lowest severity of finding that holds a merge, and who may clear one."),
  proof: proof.prefault({}).describe("How a change shows that it works."),
  review: review.prefault({}).describe("Who reviews, and for how long."),
  comments: comments.prefault({}).describe("How your team's and your bots' comments are read."),
  limits: limits.prefault({}).describe("Caps on size, runs and spending."),
  protected: patterns.describe("Paths and globs that agents may never write, added to the built-in list."),
  sensitive: patterns.describe(
    "Paths and globs that, under process: auto, need an accepted plan and three reviewers. Manifests, lockfiles and build scripts are built in.",
  ),
  generated: patterns.describe(
    "Paths and globs that a tool writes, left out of reviews and of the size limit.",
  ),
});

/** What one file may hold. */
export const fileSchema = z.strictObject({
  _extends: text
    .regex(EXTENDS, "Write REPO or OWNER/REPO, and after it :PATH.yml if the file has another name.")
    .optional()
    .describe("The config to inherit from: REPO or OWNER/REPO, optionally followed by :PATH.yml."),
  ...configSchema.shape,
});

export type Config = z.infer<typeof configSchema>;

/** What one file sets, without the defaults. */
export type Settings = z.input<typeof configSchema>;

export const DEFAULT_CONFIG: Config = configSchema.parse({});
