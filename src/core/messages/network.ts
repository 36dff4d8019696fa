import type { Learning } from "../ledger/events.ts";
import { occasion } from "../ledger/names.ts";
import type { Refusals, TicketRecord } from "../ledger/state.ts";
import { code, plain } from "../markdown/write/defuse.ts";
import type { Progress } from "../turn/progress.ts";
import { blocks, bullets, count, folded, inWords, link, short, some, toCopy, verbatim } from "./format.ts";

/** What is said of a restricted network: the hosts that it lets through, and those that it has refused. */

/** Untrusted code chooses a refused name, and could fill a comment with data by that means. */
const MAX_SHOWN = 10;
const MAX_NAME_LENGTH = 100;
const MAX_LEARNED_SHOWN = 100;

const WHY_REFUSED = {
  unlisted: "",
  reader:
    " A role that only reads reaches no host, whatever is allowed. A custom agent must be installed by the workflow, and call its model through the job's proxy.",
  address:
    " It leads to the runner itself or to a cloud's metadata, which cannot be allowed by name. If it is a test's own server, add it to that command's `no_proxy`.",
} as const;

export function learningHosts(branch: string): string {
  return `Learning which hosts ${plain(branch)} needs`;
}

/** The status comment's line, which opens on every host that can be reached. */
export function hostsInForce(learning: Learning | null, allowed: readonly string[]): string {
  if (!learning) return "";
  const { branch, head, hosts, isComplete, url } = learning;
  const listed = (list: readonly string[]): string => inWords(list.map(code), MAX_LEARNED_SHOWN) || "none";
  return folded(
    `The network is restricted to ${count(new Set([...hosts, ...allowed]).size, "host")}`,
    blocks(
      `Learned from ${link("a run", url)} on ${code(branch)} at ${short(head)}: ${listed(hosts)}.`,
      !isComplete && "That run failed, so it may have missed some.",
      allowed.length > 0 && `From \`network.allow\`: ${listed(allowed)}.`,
    ),
  );
}

/** What was refused, and the lines that allow it. */
export function refusedHosts(refusals: Refusals | undefined): string {
  if (!refusals) return "";
  const { hosts, unproxied } = refusals;
  // A name is shown whole or not at all, since its end says whose it is.
  const shown = hosts.filter(({ host }) => host.length <= MAX_NAME_LENGTH).slice(0, MAX_SHOWN);
  const unshown = hosts.length - shown.length;
  const allowable = shown.filter(({ why }) => why === "unlisted").map(({ host }) => host);
  return blocks(
    hosts.length > 0 && "The restricted network refused:",
    bullets([
      ...shown.map(
        ({ host, by, why }) => `${code(host)}, asked for by ${code(plain(by, 80))}.${WHY_REFUSED[why]}`,
      ),
      unshown > 0 && `${count(unshown, "name")} not shown here, which the run's log has.`,
    ]),
    allowable.length > 0 &&
      blocks(
        "Unreviewed code chose these names. One may imitate a host that you trust, and an allowed host can be sent your source. Add only those that you know the work needs to `.github/slicewise.yml` on the default branch:",
        `\`\`\`yaml\n${linesToAllow(allowable)}\n\`\`\``,
      ),
    unproxied.length > 0 &&
      `A program ignored \`HTTPS_PROXY\`, and so reached no host, in ${inWords(
        some(unproxied, 3).map((asker) => code(plain(asker, 80))),
      )}. If it needs one, have it use that proxy, or set \`network.mode\` to \`open\`.`,
  );
}

/** The mode is repeated, so that pasting these lines over the section cannot open the network. */
export function linesToAllow(hosts: readonly string[]): string {
  const inYaml = (host: string): string =>
    /^[a-z][\w-]*\.[\w.:-]+$/.test(host) ? host : JSON.stringify(host);
  return ["network:", "  mode: restricted", "  allow:", ...hosts.map((host) => `    - ${inYaml(host)}`)].join(
    "\n",
  );
}

/** The one line for work that passed all the same, as when a tool could not send its telemetry. */
export function harmlessRefusals(refusals: Refusals | undefined): string {
  const hosts = refusals?.hosts.length ?? 0;
  return hosts === 0 ? "" : folded(`The network refused ${count(hosts, "host")}`, refusedHosts(refusals));
}

export function agentNeedsHost(
  activity: string,
  { id, reason, url }: NonNullable<TicketRecord["settled"]>,
): Progress {
  return {
    headline: `${activity} was refused a host`,
    ask: {
      occasion: occasion.run("host", id),
      advice: blocks(
        `The attempt stopped (${link("log", url)}):`,
        verbatim(reason, 3000),
        "Allow the host, as below, and it runs again by itself. Or have the agent do without:",
        toCopy("/sw retry Do without that host."),
      ),
    },
  };
}

export function verificationNeedsHost(pull: number, seq: number, failure: string): Progress {
  return {
    headline: `#${pull} keeps failing verification, and was refused a host`,
    ask: {
      occasion: occasion.refusedHost(pull, seq),
      advice: blocks(
        "No more fixers are sent, since none can allow a host. Allow it, as below, and the commit is verified again by itself. Or have the fixer do without:",
        toCopy("/sw retry Do without that host."),
        failure,
      ),
    },
  };
}
