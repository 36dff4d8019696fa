const NAME = /^(\w[\w-]*\/(?!\.\.?\/?$)[\w.-]+?)(?:\.git)?\/?$/;
/** Matches the host in a URL, or in SSH's short form. */
const HOST = /^(?:\w+:\/\/[^/]+\/|[^/:]+:)/;

/** Finds `owner/name` in that text itself, or in the address of a repository's page or clone. */
export function repositoryNameIn(text: string): string | undefined {
  return NAME.exec(text.replace(HOST, ""))?.[1];
}

/** A remote with no host is a folder, however much it looks like `owner/name`. */
export function repositoryNameOfRemote(url: string): string | undefined {
  return HOST.test(url) ? repositoryNameIn(url) : undefined;
}

/** The host that an address names, without its user, password and port. */
export function hostIn(address: string): string | undefined {
  return HOST.exec(address)?.[0]
    .replace(/^(?:\w+:\/\/)?(?:.*@)?/, "")
    .replace(/(?::\d*)?\/?$/, "")
    .toLowerCase();
}
