import { CONTEXT_TAG } from "../core/context-tag.js";
import { describePeriod, type MemoryRecord, type Whose } from "../core/record.js";
import { oneLine, printable } from "../core/text.js";
import type { Selection } from "./selection.js";

/** A record below this confidence has been marked wrong more often than right, and is not injected. */
export const MIN_CONFIDENCE = 0.3;

/** Whether feedback keeps a record from being injected. An agent's "wrong" that awaits review, `disputed`, does not count. */
export function isDoubted({ confidence, disputed }: Pick<MemoryRecord, "confidence" | "disputed">): boolean {
  return confidence + disputed < MIN_CONFIDENCE;
}

const MARKS: Record<Whose, string> = {
  person: "",
  agent: "",
  staff: "(staff) ",
  source: "(policy document) ",
  customer: "(customer) ",
};

/** Text for an agent, and the records in it. */
export interface Served {
  text: string;
  record_ids: string[];
  /** The key of the session that is quoted at the end of the text. */
  quoted?: number;
  /** For a brief, how many records were left out. */
  omitted?: number;
}

/** How much one injection may hold. Some clients also count bytes. */
export interface Budget {
  characters: number;
  bytes: number;
}

export function fits(text: string, { characters, bytes }: Budget): boolean {
  return text.length <= characters && Buffer.byteLength(text) <= bytes;
}

/** Marks injected text as Lerim's, so that it is never captured again as somebody's words. */
export function wrap(text: string): string {
  return `<${CONTEXT_TAG}>\n${text}\n</${CONTEXT_TAG}>`;
}

/** Makes stored text safe to inject: a single line, with no tag that could close or imitate Lerim's or a client's wrapper. */
export function safeToInject(text: string): string {
  return oneLine(printable(text)).replace(/<(?=\s*\/|\s*(?:lerim|system|hook_context|untrusted))/gi, "‹");
}

/** A record as a list item, with the date it was last said. A record from outside the selected scope is prefixed with its own. */
export function recordLine(record: MemoryRecord, { focus }: Selection): string {
  const origin = record.scope_id === focus?.scope_id ? "" : `(${record.scope_type}:${record.scope_label}) `;
  const author = record.origin === "note" ? `(${record.source_name}'s note) ` : MARKS[record.whose];
  const period = describePeriod(record) && ` (In force ${describePeriod(record)}.)`;
  const reason = record.why && !record.body.includes(record.why) ? ` Why: ${record.why}` : "";
  const stale = record.stale ? ` (Possibly stale: ${record.stale})` : "";
  const doubt = record.conflicts_with.length > 0 ? ` (May conflict with ${record.conflicts_with.slice(0, 2).join(", ")}.)` : "";
  return `- ${safeToInject(origin + author + record.body + reason + period + stale + doubt)} (${record.said_at.slice(0, 10)}) [${record.record_id}]`;
}
