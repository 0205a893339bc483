import { DEFAULT_PROFILE } from "../../core/config/profile.js";
import { asArray, asText, type JsonObject, tryJson } from "../../core/json.js";
import { LIMITS } from "../../core/limits.js";
import { STARTING_CONFIDENCE } from "../../core/record.js";
import { cleanText, cleanValues } from "../../core/redaction/sanitise.js";
import { inProfile, type ReadSession } from "./sessions.js";

export interface History {
  versions: JsonObject[];
  feedback: JsonObject[];
}

/** A record as an export line. A quote becomes evidence only if it occurs in one of the session's turns. */
export function recordLine(row: JsonObject, { versions, feedback }: History, source: ReadSession | undefined): JsonObject {
  return inProfile(row.source_profile, () => {
    const listed = (column: unknown): string[] => asArray(tryJson(asText(column) ?? "")).flatMap((item) => asText(item) ?? []);
    const [lines, quotes] = [listed(row.source_event_refs), listed(row.evidence_refs).map(cleanText)];
    const evidence = quotes
      .map((quote) => quote.slice(0, LIMITS.quoteCharacters))
      .flatMap((quote, position) => {
        const index = quote ? (source?.turns.findIndex(({ text }) => text.includes(quote)) ?? -1) : -1;
        const turn = source?.turns[index];
        if (!source || !turn) return [];
        return {
          ...turn,
          session: source.number,
          session_id: source.session_id,
          turn: index + 1,
          position,
          version_no: 1,
          quote,
        };
      });
    const asJson = (items: string[]): string | null => (items.length > 0 ? JSON.stringify(items) : null);
    return {
      ...stateOf(row),
      ...{ type: "record", session: source?.number, origin: "import", said_at: row.valid_from, evidence },
      source_profile: row.source_profile ?? DEFAULT_PROFILE,
      confidence: row.confidence ?? STARTING_CONFIDENCE,
      imported_refs: JSON.stringify({ source_event_refs: asJson(lines), evidence_refs: asJson(quotes) }),
      versions: versions.map((version) => ({ ...version, change_reason: version.change_reason ?? "", state: stateOf(version) })),
      feedback: cleanValues(feedback),
    };
  });
}

function stateOf(row: JsonObject): JsonObject {
  const payload = tryJson(asText(row.role_payload) ?? "");
  return {
    ...cleanValues(row),
    scope_id: row.scope_id ?? row.project_id,
    record_role: row.record_role ?? undefined,
    role_payload: payload ? JSON.stringify(cleanValues(payload)) : null,
  };
}
