import { describePeriod, type MemoryRecord } from "../core/record.js";
import { describeScope } from "../core/scope.js";
import { markdownText } from "../core/text.js";
import { listRecords } from "../store/records/records.js";
import { listScopes } from "../store/scopes.js";
import { EVERY_ROW } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";

/** Every record, or one customer's, as readable Markdown: grouped by scope, with quotes. */
export async function* markdownExport(store: Store, userId?: string): AsyncGenerator<string> {
  yield "# Lerim's records\n";
  for (const scope of await listScopes(store)) {
    const isTheirs = scope.scope_type === "user" && scope.name === userId;
    const records = await listRecords(
      store,
      { scopes: [scope.scope_id], status: "all", everyone: true, userId: isTheirs ? undefined : userId },
      { ...EVERY_ROW, order: "valid_from" },
    );
    if (records.length > 0) yield `\n## ${markdownText(describeScope(scope))}\n`;
    for (const isEpisode of [false, true]) yield* records.filter(({ kind }) => (kind === "episode") === isEpisode).map(section);
  }
}

function section(record: MemoryRecord): string {
  const { title, body, why, kind, status, valid_from, valid_until, superseded_by_record_id: successor } = record;
  const standing = successor ? `superseded by ${successor}` : status;
  const period = valid_until ? `${valid_from.slice(0, 10)} to ${valid_until.slice(0, 10)}` : `since ${valid_from.slice(0, 10)}`;
  const blocks = [
    `### ${markdownText(title)}`,
    `\`${record.record_id}\`: ${kind}, ${markdownText(standing)}, ${period}`,
    record.user_id && `For the customer ${markdownText(record.user_id)}`,
    describePeriod(record) && `In force ${describePeriod(record)}`,
    body !== title && markdownText(body),
    why && `Why: ${markdownText(why)}`,
    ...record.evidence.map(
      ({ quote, actor, session_id, turn }) =>
        `> ${markdownText(quote)} (${markdownText(`${actor}, session ${session_id}`)}, turn ${turn})`,
    ),
  ];
  return `\n${blocks.filter(Boolean).join("\n\n")}\n`;
}
