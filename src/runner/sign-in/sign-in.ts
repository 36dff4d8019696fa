/** Turns the job's variables into a way to reach a vendor's models. */

import {
  chooseOne,
  type MethodName,
  METHODS,
  methodsChosenIn,
  missingFrom,
  usesKey,
} from "../../ticket/sign-ins.ts";
import { WORKFLOW_FILE } from "../../ticket/ticket.ts";
import { SUBSCRIPTION_TOKEN } from "../../ticket/vendors.ts";
import type { Provider, SignIn } from "../proxy/providers.ts";
import { type Job, NeedsPerson, type Variables } from "../support/job.ts";
import { send } from "../support/outbound.ts";
import { type CredentialSource, fixed, Renewing } from "./credential.ts";
import { exchanging, type Surroundings } from "./identity.ts";
import { atVendor, ROUTES } from "./routes.ts";
import { Settings } from "./settings.ts";

const IN_THE_WORKFLOW = `the \`env\` of the step that runs the ticket in .github/workflows/${WORKFLOW_FILE}`;

/** A sign-in, less the sending. */
interface Plan extends Omit<SignIn, "send" | "models"> {
  readonly url: string;
  /** The headers of a gateway. */
  readonly gateway: Readonly<Record<string, string>>;
  readonly credentials: CredentialSource;
}

/**
 * Returns null if the job has no credential for the provider, and throws `NeedsPerson` if a setting is missing
 * or malformed. Nothing is sent before the first request.
 */
export function signInTo(
  provider: Provider,
  job: Pick<Job, "env" | "signal" | "obtained">,
  replaced: Partial<Pick<Surroundings, "send" | "now">> = {},
): SignIn | null {
  const { env, signal, obtained = new Set<string>() } = job;
  const world: Surroundings = {
    env,
    signal,
    obtained,
    send: (url, request) => send(url, request, env),
    now: Date.now,
    ...replaced,
  };
  const chosen = methodsChosenIn(env, provider.vendor);
  if (chosen.length > 1) throw new NeedsPerson(`${chooseOne(chosen)} Keep one in ${IN_THE_WORKFLOW}.`);
  // A chosen method never falls back to a key, which would send the code to another company or account.
  const plan = chosen[0] ? byMethod(provider, chosen[0], world) : byVendorKey(provider, new Settings(env));
  if (!plan) return null;

  const switches = (provider.switches ?? []).flatMap((name) =>
    env[name] ? [[name, env[name]] as const] : [],
  );
  return {
    provider: plan.provider,
    variable: plan.variable,
    advice: plan.advice,
    models: switches.flatMap(([name, value]) => (name.endsWith("_MODEL") ? [value] : [])),
    variablesFor: (url, token) => ({ ...Object.fromEntries(switches), ...plan.variablesFor(url, token) }),
    send: (request, callSignal) => forward(plan, world, request, callSignal),
  };
}

function byVendorKey(provider: Provider, settings: Settings): Plan | null {
  const key = provider.keys.find(({ variable }) => settings.text(variable));
  const variable = key?.variable ?? provider.headersVariable ?? "";
  if (!settings.text(variable)) return null;
  const { url } = atVendor(settings, provider);
  const keyHeader = key ? settings.keyHeader(variable, key.header) : {};
  return {
    provider,
    variable,
    url,
    gateway: {},
    credentials: fixed({ ...keyHeader, ...settings.headers(provider.headersVariable) }),
    // Claude Code words its requests differently for a subscription.
    variablesFor: (proxy, token) =>
      vendorVariables(provider, proxy, token, variable === SUBSCRIPTION_TOKEN ? variable : undefined),
    advice: {
      refused: `Put a valid one in the secret ${variable}.`,
      unknown: checkModels(provider.urlVariable),
    },
  };
}

function byMethod(provider: Provider, name: MethodName, world: Surroundings): Plan {
  const method = METHODS[name];
  const { title } = method;
  const missing = missingFrom(method, world.env);
  if (missing.length > 0) {
    const orKey = method.key && method.identity.some((one) => missing.includes(one));
    throw new NeedsPerson(
      `${title} is chosen by ${method.chosenBy}, and lacks ${missing.join(", ")}. Set that in ${IN_THE_WORKFLOW}.${orKey ? ` With a key in ${method.key}, it needs no ${method.identity.join(" or ")}.` : ""}`,
    );
  }

  const settings = new Settings(world.env);
  const route = ROUTES[name](settings);
  const { url, urlVariable, paths } = route;
  // A gateway's headers may be its credential, so they go only to an address that was set.
  const gateway = settings.text(urlVariable) ? settings.headers(provider.headersVariable) : {};
  const key = usesKey(method, world.env) ? method.key : undefined;
  return {
    provider: { ...provider, ...paths, urlVariable },
    variable: key ?? method.chosenBy,
    url,
    gateway,
    credentials: key
      ? fixed(settings.keyHeader(key, route.keyHeader ?? "authorization"))
      : new Renewing(exchanging(title, route.exchange(gateway), world), () => world.now()),
    variablesFor: (proxy, token) => ({
      ...(!paths && vendorVariables(provider, proxy, token)),
      ...route.variables?.(proxy, token),
    }),
    advice: {
      refused: key
        ? `Put a valid one, with access to the model, in the secret ${key}.`
        : `The job signed in to ${title}. Check that its identity has ${route.access}.`,
      unknown: route.models
        ? `${title} has its own names for models. Set \`models.small\`, \`models.medium\` and \`models.large\` in .github/slicewise.yml to ${route.models}. The address was ${url}.`
        : checkModels(urlVariable),
    },
  };
}

function checkModels(urlVariable: string): string {
  return `Check \`models\` in .github/slicewise.yml, and the repository variable ${urlVariable}.`;
}

function vendorVariables(
  { urlVariable, basePath, keys }: Provider,
  proxy: string,
  token: string,
  keyVariable = keys[0].variable,
): Variables {
  return { [urlVariable]: proxy + basePath, [keyVariable]: token };
}

async function forward(
  { provider, url: base, gateway, credentials }: Plan,
  world: Surroundings,
  { path, headers: passed, body }: Parameters<SignIn["send"]>[0],
  signal: AbortSignal,
): Promise<Response> {
  const url = new URL(base + path.slice(provider.basePath.length));
  const unsigned = { url, headers: { ...passed, ...gateway }, body };
  for (let isRenewed = false; ; isRenewed = true) {
    const credential = await credentials.current();
    const headers = { ...unsigned.headers, ...credential.sign(unsigned, world.now()) };
    const reply = await world.send(url, { method: "POST", headers, body, signal });
    if (isRenewed || ![401, 403].includes(reply.status)) return reply;

    const text = await reply.text();
    // AWS reports an expired session with a 403.
    const hasExpired = reply.status === 401 || /expired/i.test(text);
    if (!hasExpired || !credentials.discard(credential)) return new Response(text, reply);
  }
}
