/** The most that one ticket's images may weigh together. */
export const MAX_IMAGE_BYTES = 5 * 1024 * 1024;

const OLDER_UPLOADS = "https://user-images.githubusercontent.com/";
const ID_AT_END = /[/-]([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:\.\w+)?(?:\?[^/]*)?$/;

/** The id of a file that was uploaded to the GitHub that has this page, or null for any other address. */
export function attachmentId(address: string, page: string): string | null {
  const origin = /^https?:\/\/[^/]+\//.exec(page)?.[0] ?? OLDER_UPLOADS;
  const isOnGitHub = address.startsWith(origin) || address.startsWith(OLDER_UPLOADS);
  return (isOnGitHub && ID_AT_END.exec(address)?.[1]) || null;
}
