import type { Route } from "../call.ts";
import { graphqlRoute } from "../graphql/endpoint.ts";
import { actionRoutes } from "./actions.ts";
import { appRoutes } from "./apps.ts";
import { checkRoutes } from "./checks.ts";
import { commentRoutes } from "./comments.ts";
import { contentRoutes } from "./contents.ts";
import { gitDataRoutes } from "./git-data.ts";
import { historyRoutes } from "./history.ts";
import { issueLinkRoutes } from "./issue-links.ts";
import { issueRoutes } from "./issues.ts";
import { labelRoutes } from "./labels.ts";
import { pullRoutes } from "./pulls.ts";
import { repositoryRoutes } from "./repositories.ts";
import { reviewRoutes } from "./reviews.ts";
import { rulesetRoutes } from "./rulesets.ts";

/** The first match wins, so `/commits/{ref}/status` (checks) comes before `/commits/{ref}` (history). */
export const ROUTES: readonly Route[] = [
  graphqlRoute,
  ...appRoutes,
  ...repositoryRoutes,
  ...rulesetRoutes,
  ...issueRoutes,
  ...issueLinkRoutes,
  ...labelRoutes,
  ...commentRoutes,
  ...pullRoutes,
  ...reviewRoutes,
  ...checkRoutes,
  ...gitDataRoutes,
  ...contentRoutes,
  ...historyRoutes,
  ...actionRoutes,
];
