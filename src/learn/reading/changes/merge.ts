import { type Change, isRule, type MemoryRecord } from "../../../core/record.js";
import { type Applies, appliesJson } from "../../../core/records/applies.js";
import { needsApproval } from "../../similar.js";
import type { SessionCache } from "../history.js";
import { isUnjudged } from "../pages/known.js";
import { checkNotAwaitingReview, Refusal } from "./checks.js";
import { citationsOf } from "./citations.js";
import { coverage } from "./overlaps.js";
import { contradicts } from "./polarity.js";

/**
 * The share of a duplicate's terms that the record it is merged into must contain. It is lower for an unjudged record, which is a
 * verbatim sentence and so has inessential words.
 */
const COVERED = { judged: 0.7, unjudged: 0.4 };

/** Archives a duplicate, and moves its evidence and conditions to `into`. No new quote is needed, since nothing stops holding. */
export async function merged(record: MemoryRecord, into: MemoryRecord, history: SessionCache): Promise<Change[]> {
  const [id, other] = [record.record_id, into.record_id];
  if (id === other || into.status !== "active") throw new Refusal('"into" must be another record, and one that is served.');
  checkNotAwaitingReview(record);
  if (await needsApproval(history.store, history.scope.scope_id, history.config))
    throw new Refusal(`Changes here need a person's approval. Tell them that ${id} repeats ${other}.`);
  if (isRule(record.kind) && !isRule(into.kind)) throw new Refusal("A person's rule stays a rule. Merge them the other way.");
  const covered = coverage(record.body, into.body);
  if (covered < COVERED[isUnjudged(record) ? "unjudged" : "judged"] || contradicts(record.body, [into.body]))
    throw new Refusal(`${other} does not say all that ${id} does. Reword it to say both first, or keep both.`);

  const vouched = (await citationsOf(history, record.evidence)).filter(({ voice }) => voice !== "none" && voice !== "unvouched");
  const evidence = record.evidence.filter(
    ({ session_key, turn }) =>
      vouched.some((one) => one.session.key === session_key && one.turn.turn === turn) &&
      !into.evidence.some((item) => item.session_key === session_key && item.turn === turn),
  );
  const set = isUnjudged(record) ? {} : { applies: appliesJson(eitherOf(record.applies ?? {}, into.applies ?? {})) };
  return [
    { type: "update", id: other, set, evidence, reason: `Took in its repeat ${id}.` },
    { type: "archive", id, set: { status: "archived", superseded_by_record_id: other }, reason: `A repeat of ${other}.` },
  ];
}

function eitherOf(a: Applies, b: Applies): Applies {
  const both = (key: "files" | "commands" | "errors"): string[] => [...new Set([...(b[key] ?? []), ...(a[key] ?? [])])];
  return {
    always: a.always || b.always,
    pinned: a.pinned || b.pinned,
    files: both("files"),
    commands: both("commands"),
    errors: both("errors"),
  };
}
