/** The workflow as Enterprise Server can run it. */

import { LAST_KNOWN, OLD_UPLOAD, usesOldUpload } from "../doctor/enterprise.ts";

export const ENTERPRISE_NEEDS = `On Enterprise Server, the workflow needs:
- Linux runners with bubblewrap, each for one job only, since they run unreviewed code. Put their labels in \`runs-on\`.
- The pinned actions, which are newer than the bundled ones. An administrator brings them in with actions-sync or GitHub Connect.
There is no \`cache-mode\` there, so unreviewed code may write to your other workflows' caches.`;

export function forEnterpriseServer(workflow: string): string {
  return workflow
    .replace(/^(?:#.*\n)*cache-mode:.*\n\n/m, "")
    .replaceAll("runs-on: ubuntu-24.04", "runs-on: [self-hosted, linux]")
    .replaceAll(/actions\/upload-artifact@.*/g, OLD_UPLOAD);
}

/** The version to judge a workflow for. Only Enterprise Server runs the old upload, so a later `init` needs no flag. */
export function enterpriseVersionFor(workflow: string, isAskedFor: boolean): string | null {
  return isAskedFor || usesOldUpload(workflow) ? LAST_KNOWN : null;
}
