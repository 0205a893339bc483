import { findRecord } from "../store/records/records.js";
import type { Store } from "../store/store.js";
import { endOfFeed, readFeed } from "../store/team/feeds.js";
import { firstPage, MOST, type Pull, type Pulled, type TeamRecord } from "./format.js";
import { fewerQuotes, toWireRecord } from "./wire-record.js";

/** The next page of a scope's feed. */
export function servePull(store: Store, scope: string, cursor: Pull["cursor"]): Promise<Omit<Pulled, "writable">> {
  return store.snapshot(async (reading) => {
    const end = await endOfFeed(reading, scope);
    const restarted = cursor.seq > 0 && (cursor.epoch !== end.epoch || cursor.seq > end.seq);
    const entries = [];
    for (const entry of await readFeed(reading, scope, restarted ? 0 : cursor.seq, MOST.entries)) {
      const stored = entry.record_id ? await findRecord(reading, entry.record_id) : undefined;
      const record = stored?.scope_id === scope ? await toWireRecord(reading, stored) : undefined;
      entries.push({ ...entry, record: record && forLaptops(record) });
    }
    const page = firstPage(entries);
    const seq = page.at(-1)?.seq ?? end.seq;
    return {
      ...{ cursor: { epoch: end.epoch, seq }, more: seq < end.seq, restarted },
      notices: page.flatMap(({ notice }) => (notice ? { hash: notice.hash, detail: notice.detail } : [])),
      records: page.flatMap(({ record }) => record ?? []),
      left: page.flatMap(({ record_id, record }) => (record_id && !record ? record_id : [])),
    };
  });
}

function forLaptops(record: TeamRecord): TeamRecord {
  return { ...record, shared_at: record.shared_at ?? record.valid_from, evidence: fewerQuotes(record.evidence) };
}
