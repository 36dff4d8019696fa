/** Whether the App is installed on a repository, and can work there. */

import { z } from "zod";
import { nullOn } from "../../github/client/failures.ts";
import { type App, grantsSchema, missingEvents, missingPermissions } from "./app.ts";
import type { Session } from "./sign-in.ts";
import { repositorySchema, type Target } from "./target.ts";
import { fail, ok, type Verdict } from "./verdict.ts";

const installationSchema = grantsSchema.extend({
  id: z.int(),
  html_url: z.string(),
  suspended_at: z.string().nullish(),
});

export async function reach(
  session: Session,
  app: App,
  name: string,
): Promise<{ verdict: Verdict; target?: Target }> {
  const [owner = "", repo = ""] = name.split("/");
  const at = { owner, repo };
  const reply = await nullOn([404], (await session.client()).apps.getRepoInstallation(at));
  if (!reply) {
    return {
      verdict: fail(
        "The App is not installed here, or there is no such repository.",
        `Install it at ${app.installUrl}.`,
      ),
    };
  }
  const installation = installationSchema.parse(reply.data);
  const page = installation.html_url;
  if (installation.suspended_at)
    return { verdict: fail("The installation is suspended.", `Unsuspend it at ${page}.`) };

  const octokit = await session.client(installation.id);
  const repository = repositorySchema.parse((await octokit.repos.get(at)).data);
  if (repository.archived)
    return {
      verdict: fail("The repository is archived.", `Unarchive it at ${repository.html_url}/settings.`),
    };
  const lacksOf = (grants: App | typeof installation): string[] => [
    ...missingPermissions(grants),
    ...missingEvents(grants),
  ];
  const unaccepted = lacksOf(installation).filter((grant) => !lacksOf(app).includes(grant));
  const client = session.github.repository({
    id: repository.id,
    owner,
    name: repo,
    installationId: installation.id,
  });
  return {
    target: { octokit, client, app, at, repository },
    verdict:
      unaccepted.length > 0
        ? fail(
            `The installation has not accepted ${unaccepted.join(", ")}.`,
            `Accept the App's request at ${page}.`,
          )
        : ok("The App is installed, with all that it asks for."),
  };
}
