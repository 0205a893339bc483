import { servesCustomers } from "../../../core/customer.js";
import { randomId } from "../../../core/hash.js";
import { LIMITS } from "../../../core/limits.js";
import {
  type Change,
  type DurableKind,
  isRule,
  type MemoryRecord,
  type NewRecord,
  type Period,
  type RecordState,
  type StoredEvidence,
} from "../../../core/record.js";
import { type Applies, appliesJson } from "../../../core/records/applies.js";
import { shorten } from "../../../core/text.js";
import { asCompared } from "../../../curate/curate.js";
import { isSamePeriod, overriderOf, renewedPeriod, withOverridden } from "../../../curate/periods.js";
import { findRecord } from "../../../store/records/records.js";
import { periodIn, withoutPeriod } from "../../../text/time/periods.js";
import { holderOf } from "../../customers/place.js";
import { evidenceOf } from "../../evidence.js";
import { needsApproval, similarRecords } from "../../similar.js";
import { anchorsOf, statementOf } from "../../statements.js";
import type { SessionCache, Span } from "../history.js";
import { isUnjudged } from "../pages/known.js";
import { checkClaim, checkEnding, checkNotAwaitingReview, checkRepeat, Refusal, restsOnPerson } from "./checks.js";
import { bestFirst, type Citation, citationsOf, cite, isUnvouched, saidAt } from "./citations.js";
import { customerChanges, isCustomersOwn, sharedCitations, sourceCitation } from "./customers.js";
import { merged } from "./merge.js";
import { findDuplicate, overtakenBy } from "./overlaps.js";
import type { ReaderChange } from "./schema.js";
import { quotedSentences } from "./sources.js";

type Op<Name extends ReaderChange["op"]> = Extract<ReaderChange, { op: Name }>;

/** How the instructions tell a reader to open a staff rule about one customer. */
const FOR_ONE_CUSTOMER = /^for this customer\b/i;

/** Turns a reader's change into store changes. Throws a `Refusal` if the stored conversations do not support it. */
export async function changesFor(change: ReaderChange, history: SessionCache, spans: Span[]): Promise<Change[]> {
  const found = await cite(history, change.evidence, spans);
  const missing = change.evidence.find((_, at) => !found[at]);
  if (missing !== undefined)
    throw new Refusal(`Nobody said "${shorten(missing, 80)}". Copy each quote exactly, from one line, and never across " … ".`);
  const all = bestFirst(found as Citation[]);
  const record = change.op === "add" ? undefined : await changeable(change.id, history);
  if (record ? record.user_id !== null || record.whose === "customer" : isCustomersOwn(all, history))
    return customerChanges(change, record, all, history);
  if (change.op === "add" && FOR_ONE_CUSTOMER.test(change.body)) return addForCustomer(change, all, history);
  const cited = change.op === "reword" ? [...all, ...(await citationsOf(history, record?.evidence ?? []))] : all;
  const citations = sharedCitations("body" in change ? change.body : undefined, cited, history).filter((one) =>
    all.includes(one),
  );
  if (change.op === "add" || !record) return add(change as Op<"add">, citations, history);
  if (change.op === "retire" && change.into) return merged(record, await changeable(change.into, history), history);
  if (change.op === "retire") return retire(record, citations, history);
  return change.op === "replace" ? replace(change, record, citations, history) : amend(change, record, citations, history);
}

async function changeable(id: string, { store, scope }: SessionCache): Promise<MemoryRecord> {
  const record = await findRecord(store, id);
  if (record?.scope_id !== scope.scope_id || record.kind === "episode")
    throw new Refusal("There is no record with that id here. Use an id from the page, or add a record.");
  if (record.reviewed_at !== null)
    throw new Refusal(`A person has reviewed ${id}, so only they can change it. If it is wrong, tell them.`);
  if (record.status === "archived" || record.valid_until !== null) {
    const successor = record.superseded_by_record_id;
    throw new Refusal(
      successor ? `${id} has given way to ${successor}. Change that one.` : `${id} is retired. If it holds again, add it.`,
    );
  }
  return record;
}

async function add({ kind, body, applies }: Op<"add">, citations: Citation[], history: SessionCache): Promise<Change[]> {
  const record = await newRecord({ kind, body, applies: applies ?? {} }, citations, history);
  const similar = await similarRecords(history.store, body, [history.scope.scope_id]);
  const twin = findDuplicate(record, citations, similar);
  const period = twin && renewedPeriod(twin, asCompared(record));
  if (twin && !twin.reviewed_at && record.status === "active" && !isSamePeriod(twin, { ...twin, ...period })) {
    const set = { ...period, title: record.title, body };
    return [{ type: "update", id: twin.record_id, set, evidence: unseen(citations, twin), reason: "Its dates were changed." }];
  }
  if (twin) return twin.reviewed_at ? [] : amend({ op: "confirm", id: twin.record_id, evidence: [] }, twin, citations, history);
  return [{ type: "create", record, reason: "A reader added it." }, ...(await overtakenBy(record, citations, similar, history))];
}

/** Adds what staff laid down for one customer, as that customer's record. */
async function addForCustomer({ kind, body }: Op<"add">, citations: Citation[], history: SessionCache): Promise<Change[]> {
  const staffs = citations.filter(({ voice }) => voice === "person");
  const holder = staffs[0] && holderOf(staffs[0].session, history.scope);
  if (!holder || staffs.some(({ session }) => session.user_id !== staffs[0]?.session.user_id))
    throw new Refusal("Quote a person's words from a conversation whose heading names this one customer, or leave it out.");
  const record = { ...(await newRecord({ kind, body, applies: { always: true } }, staffs, history)), ...holder };
  const similar = await similarRecords(history.store, body, [history.scope.scope_id], holder.user_id);
  if (findDuplicate(record, staffs, similar)) return [];
  return [{ type: "create", record, reason: "A reader added it." }, ...(await overtakenBy(record, staffs, similar, history))];
}

async function replace(
  change: Op<"replace">,
  old: MemoryRecord,
  citations: Citation[],
  history: SessionCache,
): Promise<Change[]> {
  const claim = {
    kind: change.kind ?? kindOf(old),
    body: change.body,
    applies: change.applies ?? old.applies ?? { always: true },
  };
  const record = await newRecord(claim, citations, history);
  const created: Change = { type: "create", record, reason: `A reader added it in place of ${old.record_id}.` };
  // A suggestion replaces nothing until a person accepts it.
  if (record.status !== "active") return [created];
  const valid_until = await checkEnding(old, citations, history, change.body);
  record.valid_from = valid_until;
  const set = { valid_until, superseded_by_record_id: record.record_id };
  const overrider = overriderOf(old, { ...old, ...asCompared(record) });
  if (overrider === "apart") return [created];
  if (overrider) {
    const overrides = withOverridden(overrider.overrides, overrider === old ? record.record_id : old.record_id);
    return [
      created,
      { type: "update", id: overrider.record_id, set: { overrides }, reason: "For its period it takes the other's place." },
    ];
  }
  const similar = await similarRecords(history.store, change.body, [history.scope.scope_id]);
  const others = (await overtakenBy(record, citations, similar, history)).filter(
    (one) => one.type !== "create" && one.id !== old.record_id,
  );
  return [created, { type: "supersede", id: old.record_id, set, reason: `Replaced by ${record.record_id}.` }, ...others];
}

async function retire(record: MemoryRecord, citations: Citation[], history: SessionCache): Promise<Change[]> {
  const { record_id: id } = record;
  checkNotAwaitingReview(record);
  if (record.status === "suggested") {
    return [
      {
        type: "archive",
        id,
        set: { status: "archived", valid_until: record.said_at },
        reason: "A reader judged that it does not last.",
      },
    ];
  }
  // The reader cites no new words against a record extracted from a person's own, so demote it to a suggestion for review.
  if (isUnjudged(record) && citations.length > 0 && unseen(citations, record).length === 0)
    return [{ type: "update", id, set: { status: "suggested" }, reason: "A reader judged that it does not last." }];
  if (await needsApproval(history.store, history.scope.scope_id, history.config))
    throw new Refusal(`Changes here need a person's approval. Tell them that ${id} may no longer hold.`);
  const valid_until = await checkEnding(record, citations, history);
  return [
    {
      type: "archive",
      id,
      set: { status: "archived", valid_until },
      evidence: unseen(citations, record),
      reason: "A reader found that later words ended it.",
    },
  ];
}

/** Confirms or rewords a record. The resulting record is checked against all of its quotes, old and new. */
async function amend(
  change: Op<"confirm" | "reword">,
  record: MemoryRecord,
  citations: Citation[],
  history: SessionCache,
): Promise<Change[]> {
  const wording: Partial<Op<"reword">> = change.op === "reword" ? change : {};
  const claim = {
    kind: wording.kind ?? kindOf(record),
    body: wording.body ?? record.body,
    applies: change.applies ?? record.applies ?? {},
  };
  const old = await citationsOf(history, record.evidence);
  const reworded = claim.body !== record.body;
  if (reworded)
    checkRepeat(claim.body, [record.body], "That is another rule. If later words changed it, use replace; otherwise add it.");
  else if (citations.length > 0)
    checkRepeat(record.body, citations, "The quotes do not say it again. If they change it, use replace or retire.");
  if (restsOnPerson(record, old) && isRule(record.kind) && !isRule(claim.kind) && !isUnjudged(record))
    throw new Refusal("A person's rule stays a rule. Leave out the kind.");

  const isChecked = !reworded && record.status === "active" && claim.kind === record.kind && !change.applies;
  const status = isChecked ? "active" : await checkClaim(claim, citations, history, old);
  if (status !== "active" && record.status === "active")
    throw new Refusal("No person and no source bears all of that out, so only a person's review can change it so. Leave it.");
  const { kind, body } = claim;
  const evidence = unseen(
    citations.filter((one) => !isChecked || (one.voice !== "none" && !isUnvouched(one))),
    record,
  );
  const set: Partial<RecordState> = {
    ...(reworded && { body, title: shorten(body, LIMITS.titleCharacters), why: null, anchors: anchorsOf(body, history.scope) }),
    ...((reworded || kind !== kindOf(record)) && { kind, decision: kind === "decision" ? body : null }),
    ...(reworded && withoutPeriod(body) !== body && periodIn(body, record.said_at)),
    ...(change.applies && { applies: appliesJson(change.applies) }),
    ...(status !== record.status && { status }),
    ...((record.origin === "local" || (record.origin === "note" && citations.some(({ voice }) => voice === "person"))) && {
      origin: "model",
    }),
  };
  if (evidence.length + Object.keys(set).length === 0) return [];
  return [
    {
      type: "update",
      id: record.record_id,
      set,
      evidence,
      reason: reworded ? "A reader reworded it." : "A reader confirmed it.",
    },
  ];
}

async function newRecord(
  claim: { kind: DurableKind; body: string; applies: Applies },
  citations: Citation[],
  history: SessionCache,
): Promise<NewRecord> {
  const status = await checkClaim(claim, citations, history);
  const [{ session, voice }] = citations as [Citation];
  const isQuoted = citations.some((one) => one.voice === "source");
  const source = voice === "person" || isQuoted ? undefined : sourceCitation(claim.body, citations, history);
  const draft = {
    ...claim,
    title: shorten(claim.body, LIMITS.titleCharacters),
    evidence: [...citations, ...(source ? [source] : [])].map(evidenceFrom),
    byPerson: true,
  };
  const origin = citations.every(({ turn }) => turn.metadata?.note === true) ? "note" : "model";
  const { byPerson: _byPerson, ...statement } = statementOf(draft, session, history.scope, origin, status !== "active");
  const [valid_from = statement.valid_from] = citations.map((one) => saidAt(one.session, one.turn)).sort();
  const backing = voice === "person" ? "staff" : (source || isQuoted) && status === "active" ? "source" : "agent";
  const whose = servesCustomers(session, history.profileOf(session)) ? backing : undefined;
  const details = { ...statement.details, ...periodLeftOut(claim.body, citations) };
  return {
    ...statement,
    details,
    record_id: randomId("rec"),
    valid_from,
    whose,
  };
}

/** The period stated in a person's quote, if the reader's wording has none. */
function periodLeftOut(body: string, [best]: Citation[]): Period | undefined {
  if (best?.voice !== "person" || withoutPeriod(body) !== body) return undefined;
  return periodIn(quotedSentences(best), saidAt(best.session, best.turn));
}

function unseen(citations: Citation[], { evidence }: MemoryRecord): StoredEvidence[] {
  return citations
    .map(evidenceFrom)
    .filter((item) => !evidence.some(({ session_key, turn }) => session_key === item.session_key && turn === item.turn));
}

function evidenceFrom({ session, turn, quote }: Citation): StoredEvidence {
  return evidenceOf(session, turn, quote);
}

function kindOf({ kind }: MemoryRecord): DurableKind {
  return kind === "episode" || kind === "reference" ? "fact" : kind;
}
