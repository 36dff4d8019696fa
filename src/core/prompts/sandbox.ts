import type { Sandbox } from "./contexts.ts";
import { bullets, type Part, paragraphs, record, section } from "./layout.ts";

/** Tells an agent what its sandbox lacks, so that it wastes no time finding out, and does not code around it. */
export function sandboxSection({
  minutes,
  checkout,
  submodules,
  lfsPatterns,
  verifiesWithDocker,
  network,
}: Sandbox): string {
  return section(
    "Your sandbox",
    bullets(
      `The job ends after ${minutes} minutes, setup included, and unreported work is lost. While you work, run only the tests near your change.`,
      "You can write in the workspace, under HOME and in /tmp. There is no sudo, and nothing can be installed for the whole machine.",
      verifiesWithDocker
        ? "There is no Docker here, though verification has it. Run the tests that do without it, leave those that need it as they are, and name under `concerns` any that you could not run."
        : "There is no Docker, here or in verification, so write no test that needs it.",
      checkout.history === "full"
        ? null
        : "Git has only recent history and no tags, here and in verification.",
    ),
    listed(
      checkout.submodules
        ? "These submodules are other repositories, so no edit inside one can be committed:"
        : "These submodules are empty folders, here and in verification:",
      "submodules",
      submodules,
    ),
    listed(
      `Git LFS stores these${checkout.lfs ? "" : ", and the workspace has only their pointers"}. A change that adds or edits one is refused:`,
      "LFS patterns",
      lfsPatterns,
    ),
    network ? networkPart(network) : null,
  );
}

function networkPart({ hosts, refused, unproxied }: NonNullable<Sandbox["network"]>): string {
  return paragraphs(
    "The network is restricted, here and in verification, and nothing that you write can change that. Do not look for a way around it. If the work cannot do without another host, request it once, so that its refusal is on record. Then report BLOCKED and name that host in your `summary`: a maintainer is asked to allow it.",
    listed(
      "Besides the job's services, only these hosts can be reached, through `HTTPS_PROXY`:",
      "hosts",
      hosts,
    ) ?? "No host can be reached, besides the job's services.",
    listed("Earlier runs were refused these, which may explain a failure:", "refused hosts", refused),
    listed("In these, a program ignored the proxy, and so reached nothing:", "commands and roles", unproxied),
  );
}

function listed(lead: string, label: string, items: readonly unknown[]): Part {
  return items.length === 0 ? null : paragraphs(lead, record(label, items));
}
