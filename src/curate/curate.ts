import { randomId } from "../core/hash.js";
import { type Change, isRule, type MemoryRecord, type NewRecord, type RecordState, type StoredEvidence } from "../core/record.js";
import { stanceOf } from "../text/stance.js";
import { correctsValue } from "./corrections.js";
import { endsBefore, isSamePeriod, overriderOf, renewedPeriod, withOverridden } from "./periods.js";
import { type Relation, relationOf } from "./relation.js";

/** A statement that passed the evidence check, as the record it would be if it is new. */
export interface Statement extends Omit<NewRecord, "record_id"> {
  /** A person with authority stated or accepted it. Only then does a repeat confirm an existing record. */
  byPerson: boolean;
}

/** The fields of a record that curation uses. */
export type Compared = Pick<MemoryRecord, "record_id" | "kind" | "body" | "status" | "origin" | "evidence"> &
  Pick<MemoryRecord, "valid_from" | "valid_until" | "said_at" | "reviewed_at" | "starts_at" | "ends_at" | "overrides">;

interface Comparison {
  other: Compared;
  relation: Relation;
  /** `other` was last said after the incoming record. */
  later: boolean;
}

/** The changes that a new statement causes, given the similar records in its scope. */
export function curate({ byPerson, ...statement }: Statement, similar: Compared[]): Change[] {
  const record = { ...statement, record_id: randomId("rec") };
  const incoming = asCompared(record);
  const compared = compareWith(incoming, similar);
  // A suggestion that a person turned down is not made again.
  if (
    incoming.status === "suggested" &&
    compared.some(({ other, relation }) => relation === "repeat" && other.status === "archived")
  )
    return [];

  const unarchived = compared.filter(({ other }) => other.status !== "archived");
  const repeated = repeatIn(incoming, unarchived);
  if (!repeated)
    return [{ type: "create", record, reason: "Learnt from a session." }, ...resolveContradictions(incoming, unarchived)];
  const evidence = newEvidence(statement.evidence, repeated);
  if (!byPerson || evidence.length === 0) return [];
  // A suggestion must not affect what is served. Confirming an active record would advance its `said_at`, perhaps past a
  // statement that reversed it.
  if (incoming.status === "suggested" && repeated.status === "active") return [];

  const promoted = repeated.status === "suggested" && incoming.status === "active";
  // The new wording replaces the old if it promotes a suggestion, whose wording nobody vouched for, or if it names more rejected
  // alternatives ("use pnpm, not npm").
  const saysMore = incoming.status === "active" && stanceOf(incoming.body).dropped.size > stanceOf(repeated.body).dropped.size;
  const renewed = incoming.status === "active" ? renewedPeriod(repeated, incoming) : {};
  const period = { starts_at: repeated.starts_at, ends_at: repeated.ends_at, ...renewed };
  // The body states the dates, so it must be reworded when the period changes.
  const isRedated = !isSamePeriod(period, repeated);
  const reworded =
    isRedated ||
    (repeated.origin !== "model" && (promoted || (saysMore && repeated.origin === "local" && !repeated.reviewed_at)));
  const set: Partial<RecordState> = {
    ...(reworded && { title: record.title, body: record.body, ...record.details }),
    ...period,
    valid_from: earliest(repeated.valid_from, incoming.valid_from),
    ...(promoted && { status: "active" }),
  };
  const confirmed = { ...repeated, ...set, body: incoming.body, said_at: latest(repeated.said_at, incoming.said_at) };
  const others = unarchived.flatMap(({ other }) => (other !== repeated && other.valid_until === null ? other : []));
  const consequences = repeated.valid_until === null ? resolveContradictions(confirmed, compareWith(confirmed, others)) : [];
  return [{ type: "update", id: repeated.record_id, set, evidence, reason: "Said again." }, ...consequences];
}

export function asCompared(record: NewRecord): Compared {
  const { starts_at = null, ends_at = null } = record.details;
  return { ...record, valid_until: null, said_at: record.valid_from, reviewed_at: null, starts_at, ends_at, overrides: null };
}

/** Re-curates a stored record: merges its duplicates into it, and resolves contradictions with the similar records. */
export function reconcile(record: Compared, similar: Compared[]): Change[] {
  const unarchived = compareWith(
    record,
    similar.filter(({ status, valid_until }) => status !== "archived" && valid_until === null),
  );
  const repeats =
    record.status === "active"
      ? unarchived.filter(
          ({ relation, other }) => relation === "repeat" && other.origin !== "model" && isSamePeriod(record, other),
        )
      : [];
  const merges = repeats.flatMap(({ other }): Change[] => {
    const set = { valid_from: earliest(record.valid_from, other.valid_from) };
    const retired = { status: "archived", superseded_by_record_id: record.record_id } as const;
    return [
      {
        type: "update",
        id: record.record_id,
        set,
        evidence: newEvidence(other.evidence, record),
        reason: `Took in its repeat ${other.record_id}.`,
      },
      { type: "archive", id: other.record_id, set: retired, reason: `A repeat of ${record.record_id}.` },
    ];
  });
  return [...merges, ...resolveContradictions(record, unarchived)];
}

export function supersede(old: Compared, by: Compared, reason = `Reversed by ${by.record_id}.`): Change {
  const saidAfter = by.evidence.flatMap(({ at }) => (at && at >= old.said_at ? at : [])).sort()[0];
  const valid_until = latest(old.valid_from, by.valid_from >= old.said_at ? by.valid_from : (saidAfter ?? by.said_at));
  return { type: "supersede", id: old.record_id, set: { valid_until, superseded_by_record_id: by.record_id }, reason };
}

function compareWith(incoming: Compared, similar: Compared[]): Comparison[] {
  const compared = similar
    .filter(({ record_id }) => record_id !== incoming.record_id)
    .map((other) => {
      const later = saidAfter(other, incoming);
      const [old, next] = later ? [incoming, other] : [other, incoming];
      const relation = relationBetween(old, next);
      const isUnsure = relation === "doubt" || relation === "unrelated";
      return { other, later, relation, corrects: isUnsure && !isSameTurn(old, next) && correctsValue(old.body, next.body) };
    });
  // A correction that fits several records is ambiguous, so it only raises a doubt.
  const isSole = compared.filter(({ corrects, later, other }) => corrects && !later && other.status === "active").length <= 1;
  return compared.map(({ corrects, ...one }) => (corrects ? { ...one, relation: isSole ? "reversal" : "doubt" } : one));
}

function relationBetween(earlier: Compared, later: Compared): Relation {
  const relation = relationOf(stanceOf(earlier.body), stanceOf(later.body));
  if (relation === "repeat") return later.starts_at && endsBefore(earlier, later) ? "unrelated" : relation;
  // A model's record is a paraphrase, so a doubt based on its wording is ignored.
  // If both records are a model's, the model has already compared them.
  const paraphrases = [earlier, later].filter(({ origin }) => origin === "model").length;
  return isSameTurn(earlier, later) || paraphrases === 2 || (paraphrases === 1 && relation === "doubt") ? "unrelated" : relation;
}

/** The existing record that `incoming` repeats, unless a reversal was said between the two. */
function repeatIn(incoming: Compared, compared: Comparison[]): Compared | undefined {
  const opposed = compared.flatMap(({ other, relation }) => (relation === "reversal" && other.status === "active" ? other : []));
  const between = (a: Compared, b: Compared): boolean => opposed.some((other) => saidAfter(other, a) && saidAfter(b, other));
  const repeats = compared.filter(({ relation }) => relation === "repeat").map(({ other }) => other);
  const unbroken = repeats.filter(
    (other) => !between(other, incoming) && !between(incoming, { ...other, said_at: other.valid_from }),
  );
  const open = unbroken.filter(({ valid_until }) => valid_until === null || valid_until > incoming.said_at);
  return open.find(({ status }) => status === "active") ?? open[0];
}

/**
 * Resolves contradictions. The statement that was said later wins, unless it is only a suggestion. Uncertain cases become
 * conflicts for a person to settle.
 */
function resolveContradictions(incoming: Compared, compared: Comparison[]): Change[] {
  const changes: Change[] = [];
  const overrides = new Map<string, string>();
  let replaced = false;
  for (const { other, relation, later } of compared.toSorted((a, b) => a.other.said_at.localeCompare(b.other.said_at))) {
    if (relation !== "reversal" && relation !== "doubt") continue;
    const [old, next] = later ? [incoming, other] : [other, incoming];
    if ((later && replaced) || (old.valid_until !== null && old.valid_until <= next.valid_from)) continue;
    if (!restsOnPerson(next) && isRule(old.kind)) continue;
    if (next.status !== "active") continue;
    const overrider = overriderOf(old, next);
    if (overrider === "apart" || (overrider && overrider.status !== "active")) continue;
    const isCertain = relation === "reversal" && (restsOnPerson(next) || !restsOnPerson(old));
    if (isCertain && overrider) {
      const [{ record_id: id }, { record_id: overridden }] = [overrider, overrider === old ? next : old];
      const all = withOverridden(overrides.get(id) ?? overrider.overrides, overridden);
      overrides.set(id, all);
      if (all !== overrider.overrides)
        changes.push({
          type: "update",
          id,
          set: { overrides: all },
          reason: `For its period it takes the place of ${overridden}.`,
        });
    } else if (isCertain) {
      changes.push(supersede(old, next));
      replaced ||= later;
    } else if (old.status === "active" && other.valid_until === null && restsOnPerson(next) && restsOnPerson(old)) {
      changes.push({
        type: "conflict",
        id: old.record_id,
        other: next.record_id,
        reason: "They seem to disagree about the same thing.",
      });
    }
  }
  return changes;
}

function saidAfter(a: Compared, b: Compared): boolean {
  if (a.said_at !== b.said_at) return a.said_at > b.said_at;
  const [first, second] = [a.evidence[0], b.evidence[0]];
  return first !== undefined && first.session_key === second?.session_key && first.turn > second.turn;
}

/** Whether two statements come from the same turn, in which case neither is meant to reverse the other. */
export function isSameTurn(a: Compared, b: Compared): boolean {
  const [first, second] = [a.evidence[0], b.evidence[0]];
  return first !== undefined && first.session_key === second?.session_key && first.turn === second.turn;
}

function newEvidence(evidence: StoredEvidence[], record: Compared): StoredEvidence[] {
  return evidence.filter(
    (item) => !record.evidence.some(({ session_key, turn }) => session_key === item.session_key && turn === item.turn),
  );
}

function restsOnPerson({ kind, origin, evidence }: Compared): boolean {
  return isRule(kind) || origin === "manual" || evidence[0]?.speaker === "user";
}

function earliest(a: string, b: string): string {
  return a < b ? a : b;
}

function latest(a: string, b: string): string {
  return a > b ? a : b;
}
