const NAME = /^(\w[\w-]*\/(?!\.\.?\/?$)[\w.-]+?)(?:\.git)?\/?$/;
/** Of a URL, or of SSH's short form. */
const HOST = /^(?:\w+:\/\/[^/]+\/|[^/:]+:)/;

/** `owner/name`, from that itself or from the address of its page or of its clone. */
export function repositoryNameIn(text: string): string | undefined {
  return NAME.exec(text.replace(HOST, ""))?.[1];
}

/** A remote with no host is a folder, however much it looks like `owner/name`. */
export function repositoryNameOfRemote(url: string): string | undefined {
  return HOST.test(url) ? repositoryNameIn(url) : undefined;
}
