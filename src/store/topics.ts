import { type RawBuilder, sql } from "kysely";

/**
 * The events that are read across ledgers. An event is stored with its type first, so both stores can pick these
 * out with no JSON functions. A topic that is read for every key has a partial index, which serves only this very
 * condition.
 */
const TOPICS = {
  tasks: '{"type":"task.%',
  settlements: '{"type":"ticket.settled"%',
  findings: '{"type":"finding.%',
  requests: '{"type":"request.updated"%',
} as const;

export type Topic = keyof typeof TOPICS;

export function isOnTopic(topic: Topic): RawBuilder<boolean> {
  return sql<boolean>`event like ${sql.lit(TOPICS[topic])}`;
}
