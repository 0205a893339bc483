import { randomId } from "../core/hash.js";
import { type Change, isRule, type MemoryRecord, type NewRecord, type RecordState, type StoredEvidence } from "../core/record.js";
import { stanceOf } from "../text/stance.js";
import { correctsValue } from "./corrections.js";
import { endsBefore, isSamePeriod, overriderOf, renewedPeriod, withOverridden } from "./periods.js";
import { type Relation, relationOf } from "./relation.js";

/** A statement that passed the evidence check, as the record it would be if it is new. */
export interface Statement extends Omit<NewRecord, "record_id"> {
  /** A person with the say stated or accepted it. The assistant's repeating itself confirms nothing. */
  byPerson: boolean;
}

/** As much of a record as curation looks at. */
export type Compared = Pick<MemoryRecord, "record_id" | "kind" | "body" | "status" | "origin" | "evidence"> &
  Pick<MemoryRecord, "valid_from" | "valid_until" | "said_at" | "reviewed_at" | "starts_at" | "ends_at" | "overrides">;

interface Comparison {
  other: Compared;
  relation: Relation;
  /** The other was last said after this one. */
  later: boolean;
}

/** What one statement changes, given the records of its scope that resemble it. */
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

  const standing = compared.filter(({ other }) => other.status !== "archived");
  const repeated = repeatIn(incoming, standing);
  if (!repeated) return [{ type: "create", record, reason: "Learnt from a session." }, ...oppose(incoming, standing)];
  const evidence = unseen(statement.evidence, repeated);
  if (!byPerson || evidence.length === 0) return [];
  // A suggestion never affects what is served, not even by making a record more recent than its reversal.
  if (incoming.status === "suggested" && repeated.status === "active") return [];

  const promoted = repeated.status === "suggested" && incoming.status === "active";
  // Nobody vouched for a suggestion's wording, so the person's own takes its place. So does one that also names what is ruled out.
  const saysMore = incoming.status === "active" && stanceOf(incoming.body).dropped.size > stanceOf(repeated.body).dropped.size;
  const renewed = incoming.status === "active" ? renewedPeriod(repeated, incoming) : {};
  const period = { starts_at: repeated.starts_at, ends_at: repeated.ends_at, ...renewed };
  // The wording gives the dates, so it changes with them.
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
  const others = standing.flatMap(({ other }) => (other !== repeated && other.valid_until === null ? other : []));
  const consequences = repeated.valid_until === null ? oppose(confirmed, compareWith(confirmed, others)) : [];
  return [{ type: "update", id: repeated.record_id, set, evidence, reason: "Said again." }, ...consequences];
}

export function asCompared(record: NewRecord): Compared {
  const { starts_at = null, ends_at = null } = record.details;
  return { ...record, valid_until: null, said_at: record.valid_from, reviewed_at: null, starts_at, ends_at, overrides: null };
}

/** What a stored record changes when it is looked at afresh: it absorbs its repeats, and meets what opposes it. */
export function reconcile(record: Compared, similar: Compared[]): Change[] {
  const standing = compareWith(
    record,
    similar.filter(({ status, valid_until }) => status !== "archived" && valid_until === null),
  );
  const repeats =
    record.status === "active"
      ? standing.filter(({ relation, other }) => relation === "repeat" && other.origin !== "model" && isSamePeriod(record, other))
      : [];
  const merges = repeats.flatMap(({ other }): Change[] => {
    const set = { valid_from: earliest(record.valid_from, other.valid_from) };
    const retired = { status: "archived", superseded_by_record_id: record.record_id } as const;
    return [
      {
        type: "update",
        id: record.record_id,
        set,
        evidence: unseen(other.evidence, record),
        reason: `Took in its repeat ${other.record_id}.`,
      },
      { type: "archive", id: other.record_id, set: retired, reason: `A repeat of ${record.record_id}.` },
    ];
  });
  return [...merges, ...oppose(record, standing)];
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
      return { other, later, relation, corrects: isUnsure && !sameBreath(old, next) && correctsValue(old.body, next.body) };
    });
  // A correction that fits several records may mean any one of them.
  const isSole = compared.filter(({ corrects, later, other }) => corrects && !later && other.status === "active").length <= 1;
  return compared.map(({ corrects, ...one }) => (corrects ? { ...one, relation: isSole ? "reversal" : "doubt" } : one));
}

function relationBetween(earlier: Compared, later: Compared): Relation {
  const relation = relationOf(stanceOf(earlier.body), stanceOf(later.body));
  if (relation === "repeat") return later.starts_at && endsBefore(earlier, later) ? "unrelated" : relation;
  // A reader's record is a paraphrase, so its words raise no doubt; and between two of them the reader has judged already.
  const paraphrases = [earlier, later].filter(({ origin }) => origin === "model").length;
  return sameBreath(earlier, later) || paraphrases === 2 || (paraphrases === 1 && relation === "doubt") ? "unrelated" : relation;
}

/** A record of the same statement, unless the opposite was said in between. */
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

/** The last word wins, by when it was said, unless it is only a suggestion. What is not certain goes to a person. */
function oppose(incoming: Compared, compared: Comparison[]): Change[] {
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

/** Two statements in one turn were meant to stand together. */
export function sameBreath(a: Compared, b: Compared): boolean {
  const [first, second] = [a.evidence[0], b.evidence[0]];
  return first !== undefined && first.session_key === second?.session_key && first.turn === second.turn;
}

function unseen(evidence: StoredEvidence[], record: Compared): StoredEvidence[] {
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
