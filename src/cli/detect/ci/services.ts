/** The containers that CI's tests talk to, in the form that is safe to write into the workflow. */

import { posix } from "node:path";
import { z } from "zod";
import type { Folder } from "../guess/guess.ts";
import { fill, fillAll, isKnown, type Scope, type Variables } from "./expressions.ts";
import { readYamlFile, type WrittenJob } from "./workflow.ts";

interface Service {
  readonly image: string;
  readonly env?: Variables;
  readonly ports: readonly string[];
  readonly options?: string;
}

export type Services = Readonly<Record<string, Service>>;

/** A job in a container reaches its services without naming their ports. */
const USUAL_PORTS = {
  postg: 5432,
  mysql: 3306,
  maria: 3306,
  redis: 6379,
  valkey: 6379,
  mongo: 27017,
  memcached: 11211,
  rabbit: 5672,
  mssql: 1433,
};

/** GitHub's Ubuntu runners have these servers, whose sockets no command can reach. An image stands for each. */
const RUNNERS_OWN = new Map<string, Service>([
  [
    "mysql",
    {
      image: "mysql:8.0",
      env: { MYSQL_ROOT_PASSWORD: "root" },
      ports: ["3306:3306"],
      options: '--health-cmd "mysqladmin ping -h 127.0.0.1" --health-interval 5s --health-retries 20',
    },
  ],
  [
    "postgresql",
    {
      image: "postgres:16",
      env: { POSTGRES_HOST_AUTH_METHOD: "trust" },
      ports: ["5432:5432"],
      options: '--health-cmd "pg_isready -h 127.0.0.1" --health-interval 5s --health-retries 20',
    },
  ],
]);
const STARTS =
  /^sudo (?:systemctl (?:re)?start (\w+)(?:\.service)?|(?:service |\/etc\/init\.d\/)(\w+) (?:re)?start)$/;

/** Any other option of `docker create`, such as a mount, could give the container the machine. */
const HEALTH_OPTION =
  /--health-(?:cmd|interval|timeout|retries|start-period)[= ]+(?:"[^"$`\\]*"|'[^'"$`\\]*'|[\w.]+)(?= |$)/g;

const PORT = /^(?:[\d.]{7,15}:)?(?:(\d+):)?(\d+)(?:\/tcp)?$/;
/** A server works the same without a command that only trades safety for speed. */
const TUNING =
  /^(?:postgres|mysqld|redis-server)?(?: ?(?:-c |--)(?:fsync|synchronous_commit|full_page_writes|random_page_cost|shared_buffers|log\w*|innodb[\w-]*|sync[_-]binlog|save|appendonly)[= ][\w."']+)*$/;
const THROWAWAY = "Slicewise-1";

const COMPOSE_FILES = ["compose", "docker-compose"].flatMap((name) =>
  [".yml", ".yaml", ".override.yml", ".override.yaml"].map((ending) => name + ending),
);

const scalars = z.array(z.coerce.string());
const composeSchema = z.object({
  services: z.record(
    z.string(),
    z.object({
      image: z.string().optional(),
      build: z.unknown().optional(),
      entrypoint: z.unknown().optional(),
      command: z.unknown().optional(),
      volumes: z.unknown().optional(),
      ports: scalars.optional().catch(undefined),
      environment: z
        .union([scalars.transform(pairsOf), z.record(z.string(), z.coerce.string())])
        .optional()
        .catch(undefined),
    }),
  ),
});

/** `context` is what expressions see as `job`. A port that CI leaves to chance is fixed at the container's own. */
export function servicesOfJob(
  job: WrittenJob,
  scope: Scope,
): { services: Services; serviceGaps: [string, string][]; context: unknown } {
  const serviceGaps: [string, string][] = [];
  const services = Object.entries(job.services).flatMap(([name, written]) => {
    const image = fill(written.image ?? "", scope);
    const ports = written.ports.map((port) => fill(port, scope));
    const env = { ...fillAll(written.env, scope) };
    const unknown = Object.keys(env).filter((key) => !isPlain(env[key] ?? ""));
    // A database does not start without a password.
    const passwords = unknown.filter((key) => key.endsWith("PASSWORD"));
    for (const key of passwords) env[key] = THROWAWAY;
    const found = written.credentials
      ? []
      : safeService(name, image, ports, env, fill(written.options ?? "", scope));
    const lost = [
      ...unknown.filter((key) => !passwords.includes(key)),
      ...(["volumes", "command", "entrypoint"] as const).filter((key) => written[key]),
      ...ports.filter((port) => !PORT.test(port)).map((port) => `port ${port}`),
    ];
    const gaps =
      found.length === 0
        ? [image && "needs credentials, or a value that only a run of CI has"]
        : [
            passwords.length > 0 && `gets the password \`${THROWAWAY}\`, since that of CI is not known`,
            lost.length > 0 && `is written without its ${lost.join(", ")}`,
          ];
    for (const gap of gaps) if (gap) serviceGaps.push([name, gap]);
    return found;
  });
  const portsOf = ({ ports }: Service): unknown =>
    Object.fromEntries(ports.map((pair) => pair.split(":").reverse() as [string, string]));
  return {
    services: Object.fromEntries(services),
    serviceGaps,
    context: {
      services: Object.fromEntries(services.map(([name, service]) => [name, { ports: portsOf(service) }])),
    },
  };
}

/** The services that `systemctl`, `docker run --detach` or `docker compose up` starts. Those that need more than an image are missing. */
export function servicesOfCommand(
  words: readonly string[],
  directory: string,
  root: Folder,
): { services: Services; isWhole: boolean } {
  const line = words.join(" ");
  const valuesOf = (...flags: string[]): string[] =>
    words.flatMap((word, index) => (flags.includes(words[index - 1] ?? "") ? word : []));
  const started = STARTS.exec(line)?.slice(1).join("") ?? "";
  const own = RUNNERS_OWN.get(started);
  if (own) return { services: { [started]: own }, isWhole: true };
  if (/^docker run .*(-d|--detach)\b/.test(line) && !/ (-v|--volume|--mount)\b/.test(line)) {
    const image = words.at(-1) ?? "";
    const name = posix.basename(image).split(/[:@]/)[0] ?? "";
    const ports = valuesOf("-p", "--publish");
    const takesValue =
      /^(-[epd]|--(name|env|publish|detach|rm))$/.test(words.at(-3) ?? "") || words.at(-2)?.startsWith("-");
    const found = takesValue ? safeService(name, image, ports, pairsOf(valuesOf("-e", "--env"))) : [];
    return { services: Object.fromEntries(found), isWhole: found.length > 0 };
  }
  if (!/^docker[ -]compose .*\bup\b/.test(line)) return { services: {}, isWhole: false };

  const given = valuesOf("-f", "--file");
  const files = (given.length > 0 ? given : COMPOSE_FILES)
    .map((name) => posix.join(directory, name))
    .filter((path) => root.has(path));
  const described = files.map(
    (path) => composeSchema.safeParse(readYamlFile(root, path)).data?.services ?? {},
  );
  const all = [...new Set(described.flatMap((file) => Object.keys(file)))];
  const named = all.filter((name) => words.includes(name));
  const dotenv = pairsOf(root.read(posix.join(directory, ".env")).split(/\r?\n/));
  const resolve = (text: string): string =>
    text.replace(
      /\$\{(\w+)(?::?-([^}]*)|:?\?[^}]*)?\}/g,
      (_match, name: string, fallback?: string) => dotenv[name] ?? fallback ?? "",
    );
  const found = (named.length > 0 ? named : all).map((name) => {
    const parts = described.flatMap((file) => file[name] ?? []);
    const image = parts.some(
      ({ build, entrypoint, command = [], volumes = [] }) =>
        build ??
        entrypoint ??
        (!TUNING.test([command].flat().join(" ")) || /"[./~]/.test(JSON.stringify(volumes))),
    )
      ? ""
      : (parts.findLast((part) => part.image)?.image ?? "");
    const env = parts.flatMap(({ environment = {} }) => Object.entries(environment));
    const ports = parts.flatMap((part) => part.ports ?? []).map(resolve);
    return safeService(
      name,
      resolve(image),
      ports,
      Object.fromEntries(env.map(([key, value]) => [key, resolve(value)])),
    );
  });
  return {
    services: Object.fromEntries(found.flat()),
    isWhole: found.length > 0 && found.every((one) => one.length > 0),
  };
}

/** Returns nothing for a service that cannot be written safely into the workflow. */
function safeService(
  name: string,
  image: string,
  written: readonly string[],
  env: Variables,
  options = "",
): [string, Service][] {
  if (!/^[a-z_][\w-]*$/i.test(name) || !/^\w[\w./:@-]*$/.test(image) || !isKnown(image)) return [];
  const usual = Object.entries(USUAL_PORTS).flatMap(([kind, port]) =>
    image.includes(kind) ? String(port) : [],
  );
  const ports = (written.length > 0 ? written : usual.slice(0, 1)).flatMap((port) => {
    const [, outer, inner] = PORT.exec(port) ?? [];
    return inner ? `${outer ?? inner}:${inner}` : [];
  });
  const plain = Object.entries(env).filter(([key, value]) => /^[\w.]+$/.test(key) && isPlain(value));
  const health = (options.replace(/\s+/g, " ").match(HEALTH_OPTION) ?? [])
    .filter(isPlain)
    .map(doubleQuoted)
    .join(" ");
  return [
    [
      name,
      {
        image,
        ...(plain.length > 0 && { env: Object.fromEntries(plain) }),
        ports,
        ...(health && { options: health }),
      },
    ],
  ];
}

/** GitHub's runner does not take single quotes for quotes, so the words inside them would be options. */
function doubleQuoted(option: string): string {
  return option.replace(/^([^"']*)'(.*)'$/, '$1"$2"');
}

/** Whether a value means the same, and nothing more, when it is written into the workflow. */
export function isPlain(value: string): boolean {
  return isKnown(value) && !/[$\p{C}\p{Zl}\p{Zp}]/u.test(value);
}

function pairsOf(lines: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    lines.flatMap((line) => {
      const [, name, value = ""] = /^([\w.]+)=(.*)$/.exec(line) ?? [];
      return name ? [[name, value.replace(/^(["'])(.*)\1$/, "$2")]] : [];
    }),
  );
}
