import { z } from "zod";

export const SERVICE_NAME = /^[A-Za-z_][\w-]{0,59}$/;

/** A server on `localhost` that commands and workers may reach. */
export const serviceSchema = z.object({
  name: z.string().min(1),
  port: z.int().min(1).max(65_535),
  /** The command that serves the workspace's code. Without one, the workflow provides the service. */
  run: z.string().optional(),
  /** A path that must answer without an error, or a command that must exit 0. By default the port must be open. */
  health: z.union([z.string().startsWith("/"), z.object({ command: z.string() })]).optional(),
  startSeconds: z.number().positive(),
});

export type Service = z.infer<typeof serviceSchema>;

export function addressOf({ port }: Pick<Service, "port">): string {
  return `localhost:${port}`;
}
