import { existsSync } from "node:fs";

/** The Dockerfile removes the stand-in, and Node's own error would only name a missing module. */
export function requireStandIn(command: string): void {
  if (existsSync(new URL("../../sandbox", import.meta.url))) return;
  throw new Error(
    `\`slicewise ${command}\` needs git and the stand-in for GitHub, which the server's image leaves out. ` +
      `Run it outside the image, in a checkout of Slicewise: npm ci && node dist/cli/main.js ${command}`,
  );
}
