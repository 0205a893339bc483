import { ownUserId } from "../../../core/customer.js";
import { tryJson } from "../../../core/json.js";
import type { Session } from "../../../core/session.js";
import { unlessItFails } from "../../../core/unless-it-fails.js";
import { CUSTOMER_KEYS } from "../fields.js";
import { readTraceText } from "../read.js";
import { normalisedText } from "../shapes/normalised.js";
import type { ColumnMap } from "../table/columns.js";
import { redactPayload } from "./redact-payload.js";

const CUSTOMER_FIELD = new RegExp(`"(?:${CUSTOMER_KEYS.join("|")})"\\s{0,9}:\\s{0,9}("[^"\\n]{1,200}"|\\d{1,15}\\b)`, "g");

/**
 * The text to save for a trace of several customers. Masking can make their ids equal and so merge their sessions; in that case
 * the parsed sessions are saved in Lerim's own format instead.
 */
export function payloadKeepingSessions(text: string, sessions: Session[], columns: ColumnMap): string {
  const saved = unlessItFails(() => readTraceText(redactPayload(text, columns).text));
  return saved?.sessions.length === sessions.length ? text : sessions.map(normalisedText).join("");
}

/**
 * Finds customer ids by pattern in a trace that does not parse, e.g. a truncated one, so that erasing a customer still finds it.
 */
export function customersNamedIn(text: string): string[] {
  if (unlessItFails(() => readTraceText(text))) return [];
  const ids = [...text.matchAll(CUSTOMER_FIELD)].flatMap(
    ([, id = ""]) => ownUserId({ metadata: { user_id: tryJson(id) } }) ?? [],
  );
  return [...new Set(ids)];
}
