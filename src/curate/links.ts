import type { MemoryRecord } from "../core/record.js";
import { filesNamed } from "../core/records/anchors.js";
import { stanceOf } from "../text/stance.js";

const SAME_TOPIC = 0.3;
const TOPIC_LINKS = 3;

export interface Link {
  source: string;
  target: string;
  kind: "supersedes" | "contradicts" | "same_file" | "same_topic";
  label: string;
  weight: number;
}

/** The links between records. A pair gets only its strongest link, and the strongest kinds come first. */
export function linksAmong(records: MemoryRecord[]): Link[] {
  const ids = new Set(records.map(({ record_id }) => record_id));
  const links = new Map<string, Link>();
  const link = (source: string, target: string, kind: Link["kind"], label: string, weight = 1): void => {
    const pair = [source, target].sort().join();
    if (ids.has(source) && ids.has(target) && !links.has(pair)) links.set(pair, { source, target, kind, label, weight });
  };
  for (const { record_id, superseded_by_record_id: successor, conflicts_with } of records) {
    if (successor) link(successor, record_id, "supersedes", "supersedes");
    for (const other of conflicts_with) link(record_id, other, "contradicts", "contradicts");
  }
  const firstToName = new Map<string, string>();
  for (const { record_id, scope_id, body } of records) {
    for (const file of filesNamed(body)) {
      const first = firstToName.get(`${scope_id} ${file}`);
      if (first) link(first, record_id, "same_file", file);
      else firstToName.set(`${scope_id} ${file}`, record_id);
    }
  }
  for (const [source, target, weight] of sameTopics(records)) link(source, target, "same_topic", "same topic", weight);
  return [...links.values()];
}

/**
 * Pairs each record with its nearest few, by cosine similarity of terms. One shared term is enough only for very short records.
 */
function sameTopics(records: MemoryRecord[]): (readonly [source: string, target: string, weight: number])[] {
  const topics = records.map(({ record_id: id, scope_id, body }) => ({
    id,
    terms: [...stanceOf(body).terms].map((term) => scope_id + term),
  }));
  const recordsByTerm = new Map<string, number[]>();
  for (const [at, { terms }] of topics.entries())
    for (const term of terms) if (!recordsByTerm.get(term)?.push(at)) recordsByTerm.set(term, [at]);
  return topics.flatMap((one) => {
    const counts = new Uint16Array(topics.length);
    for (const term of one.terms) for (const at of recordsByTerm.get(term) ?? []) counts[at] = (counts[at] ?? 0) + 1;
    const weightOf = (at: number): number => (counts[at] ?? 0) / Math.sqrt(one.terms.length * (topics[at]?.terms.length ?? 0));
    const near = topics.filter((other, at) => other !== one && weightOf(at) >= (counts[at] === 1 ? 0.5 : SAME_TOPIC));
    const pairs = near.map((other) => [one.id, other.id, weightOf(topics.indexOf(other))] as const);
    return pairs.sort((a, b) => b[2] - a[2]).slice(0, TOPIC_LINKS);
  });
}
