import type { Profile } from "../../../core/config/profile.js";
import { isCustomerTurn, servesCustomers } from "../../../core/customer.js";
import { randomId } from "../../../core/hash.js";
import { LIMITS } from "../../../core/limits.js";
import type { Change, MemoryRecord, NewRecord } from "../../../core/record.js";
import { givesCredential } from "../../../core/redaction/credential.js";
import { shorten } from "../../../core/text.js";
import { asCompared, supersede } from "../../../curate/curate.js";
import { ownWords } from "../../../text/pasted.js";
import { caseDetailsOf } from "../../customers/case-details.js";
import { holderOf } from "../../customers/place.js";
import { sourceOf } from "../../customers/policy-source.js";
import { whyNotAboutSelf } from "../../customers/self-statements.js";
import { evidenceOf } from "../../evidence.js";
import { needsApproval, similarRecords } from "../../similar.js";
import { statementOf } from "../../statements.js";
import type { SessionCache } from "../history.js";
import { Refusal } from "./checks.js";
import { type Citation, citationsOf, isUnvouched, saidAt } from "./citations.js";
import { findDuplicate, overtakenBy } from "./overlaps.js";
import { whyUnsupported } from "./quote-support.js";
import type { ReaderChange } from "./schema.js";
import { quotedSentences } from "./sources.js";

type Op<Name extends ReaderChange["op"]> = Extract<ReaderChange, { op: Name }>;

/** Whether a new record would rest on a customer's words, with no word of staff behind it. */
export function isCustomersOwn(citations: Citation[], history: SessionCache): boolean {
  const byCustomer = citations.filter(({ turn, session }) => isCustomerTurn(turn, history.profileOf(session)));
  if (byCustomer.length === 0 || citations.some(({ voice }) => voice === "person" || voice === "unvouched")) return false;
  return byCustomer.length === citations.length || !whyNotAboutSelf("", byCustomer.map(quotedSentences));
}

/**
 * The citations that a shared record may keep: none from a customer or with details of one case. Throws a `Refusal` if none is
 * left, or if `body` has such a detail.
 */
export function sharedCitations(body: string | undefined, citations: Citation[], history: SessionCache): Citation[] {
  const kept = citations.filter((one) => {
    const profile = history.profileOf(one.session);
    if (!servesCustomers(one.session, profile)) return true;
    const detailIn = caseDetailsOf(one.session, profile);
    const detail = body && detailIn(body);
    if (detail)
      throw new Refusal(
        `"${detail}" belongs to one customer's case. Word it for every customer, or leave it out. If a person laid it down, you may instead add it with "For this customer," in front.`,
      );
    return one.voice !== "none" && !detailIn(one.quote);
  });
  if (kept.length > 0 || citations.length === 0) return kept;
  throw new Refusal(
    'A shared record shows its quotes to every customer. Quote only the general words of staff or the agent, with no id, name or "your booking".',
  );
}

/** A citation of the document sentence that backs a claim, added when the reader quoted only the agent. */
export function sourceCitation(body: string, citations: Citation[], history: SessionCache): Citation | undefined {
  for (const session of new Set(citations.map((one) => one.session))) {
    const profile = history.profileOf(session);
    const source = servesCustomers(session, profile) && sourceOf(body, session, profile);
    if (source) return { ...source, session, voice: "source" };
  }
  return undefined;
}

/** The changes to one customer's `record` or, without one, to add such a record. They need a quote from that customer. */
export async function customerChanges(
  change: ReaderChange,
  record: MemoryRecord | undefined,
  citations: Citation[],
  history: SessionCache,
): Promise<Change[]> {
  const earlier = record && change.op === "reword" ? await citationsOf(history, record.evidence) : [];
  const spoken = [...citations, ...earlier].filter(({ turn, session }) => isCustomerTurn(turn, history.profileOf(session)));
  const user = record?.user_id ?? spoken[0]?.session.user_id;
  const own = spoken.filter(({ session }) => session.user_id === user);
  const [first] = own;
  const holder = first && holderOf(first.session, history.scope);
  if (!first || (record && record.whose !== "customer"))
    throw new Refusal("Only the same customer's own words change it. Leave it.");
  if (!holder) throw new Refusal("A customer's words set no rule, and this customer has no id to keep them under. Leave it out.");
  const evidence = own.map(({ session, turn, quote }) => evidenceOf(session, turn, quote));
  const isHeld = own.some(isUnvouched) || (await needsApproval(history.store, history.scope.scope_id, history.config));
  if (record && change.op === "confirm") return [];
  if (record && (isHeld || (change.op !== "reword" && own.every((one) => saidAt(one.session, one.turn) < record.said_at))))
    throw new Refusal(`These words cannot end ${record.record_id}: they are earlier, or need a person's review. Leave it.`);
  if (record && change.op === "retire") {
    const set = { status: "archived", valid_until: saidAt(first.session, first.turn) } as const;
    return [{ type: "archive", id: record.record_id, set, evidence, reason: "A reader found that later words ended it." }];
  }

  const { body = record?.body ?? "", kind = record?.kind } = change as Partial<Op<"reword">>;
  const flaw = whyNotTheirs(body, own, history.profileOf(first.session));
  if (flaw) throw new Refusal(flaw);
  const draft = {
    kind: kind === "fact" ? kind : ("preference" as const),
    body,
    title: shorten(body, LIMITS.titleCharacters),
  } as const;
  if (record && change.op === "reword") {
    const fresh = evidence.filter(
      (item) => !record.evidence.some((one) => one.session_key === item.session_key && one.turn === item.turn),
    );
    return [
      {
        type: "update",
        id: record.record_id,
        set: { ...draft, origin: "model" },
        evidence: fresh,
        reason: "A reader reworded it.",
      },
    ];
  }
  const statement = statementOf({ ...draft, evidence, byPerson: true }, first.session, history.scope, "model", isHeld);
  const { byPerson: _byPerson, ...fields } = statement;
  const added: NewRecord = { ...fields, ...holder, whose: "customer", record_id: randomId("rec") };
  const known = await similarRecords(history.store, body, [history.scope.scope_id], holder.user_id);
  const twin = !record && findDuplicate(added, own, known);
  if (twin) return [];
  const ended = record ? [supersede(record, asCompared(added), `Replaced by ${added.record_id}.`)] : [];
  const overtaken = await overtakenBy(added, own, known, history);
  const others = overtaken.filter((one) => one.type === "create" || one.id !== record?.record_id);
  return [{ type: "create", record: added, reason: "A reader added it." }, ...ended, ...others];
}

/** The reason that a customer's quotes do not support this record, or undefined if they do. */
export function whyNotTheirs(body: string, own: Citation[], profile: Profile): string | undefined {
  if (/\[(?:REDACTED|forgotten|private)\b/i.test(body) || givesCredential(body))
    return "A record holds no secret and no withheld text. Leave that part out.";
  const quoted = own.map(quotedSentences);
  const turns = own.map(({ turn }) => ownWords(turn.text));
  const sessions = own.flatMap(({ session }) =>
    session.turns.filter((turn) => isCustomerTurn(turn, profile)).map(({ text }) => text),
  );
  // Remove "the customer" before checking: a record says it, but the customer's own words never do.
  const claim = body.replace(/\b(?:the|this) (?:customer|user)(?:['’]s)?\b/gi, "");
  return (
    whyNotAboutSelf(
      body,
      quoted,
      own.map(({ quote }) => quote),
    ) ?? whyUnsupported(claim, {}, { quoted, decisive: quoted, turns, exchanges: turns, sessions })
  );
}
