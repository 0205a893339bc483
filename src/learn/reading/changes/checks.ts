import { servesCustomers } from "../../../core/customer.js";
import { type DurableKind, isRule, type MemoryRecord } from "../../../core/record.js";
import type { Applies } from "../../../core/records/applies.js";
import { givesCredential } from "../../../core/redaction/credential.js";
import { replyBefore } from "../../../core/session.js";
import { hasUnparsedPeriod, withoutPeriod } from "../../../text/time/periods.js";
import { sourceOf, supportClaim } from "../../customers/policy-source.js";
import { shareOf, termsIn } from "../../overlap.js";
import { repeatsToolOutput } from "../../relayed.js";
import { needsApproval } from "../../similar.js";
import type { SessionCache } from "../history.js";
import { type Citation, citationsOf, isUnvouched, momentOf, saidAt } from "./citations.js";
import { whyNotThatPeriod } from "./period-check.js";
import { contradicts, saysTheSame } from "./polarity.js";
import { whyUnsupported } from "./quote-support.js";
import { quotedSentences, sourcesOf } from "./sources.js";
import { heldOnlyOnce, sharesTopic, statingCitations } from "./stated-or-accepted.js";

const ORDER = /^(?:always|never|do not|don['’]t)\b|\b(?:you|agents?) (?:must|should)\b/i;
const MOST = 0.8;
const SHORTEST_ERROR = 5;
const WITHHELD = /\[(?:REDACTED|forgotten|private)\b/i;

/** Why a change was not made, in words that a reader can act on. */
export class Refusal extends Error {}

export interface Claim {
  kind: DurableKind;
  body: string;
  applies: Applies;
}

/**
 * Throws a `Refusal` if the quotes do not support a claim. Otherwise returns its status, which depends on who said them.
 * `earlier` are the citations that its record has already.
 */
export async function checkClaim(
  { kind, body, applies }: Claim,
  cited: Citation[],
  history: SessionCache,
  earlier: Citation[] = [],
): Promise<"active" | "suggested"> {
  const citations = [...earlier, ...cited];
  if (WITHHELD.test(body) || givesCredential(body))
    throw new Refusal("A record holds no secret and no withheld text. Leave that part out.");
  if (citations.length > 0 && citations.every((one) => givesCredential(quotedSentences(one))))
    throw new Refusal("The quoted sentences give a credential, so they give no record.");
  if (citations.every(({ voice }) => voice === "none"))
    throw new Refusal(
      "The quotes are pasted text, a tool's output or an outsider's words, which establish nothing. Quote a person or the agent.",
    );
  const loose = applies.errors?.find((error) => Buffer.byteLength(error) < SHORTEST_ERROR);
  if (loose) throw new Refusal(`The error "${loose}" would be found in almost any output. Give more of its text.`);
  if (isRule(kind) && hasUnparsedPeriod(body))
    throw new Refusal(
      'Its time limit cannot be read. Open with dates, as in "From 1 July 2026 until 31 July 2026, …", or if it recurs, with "Every".',
    );
  const flaw = whyNotThatPeriod(body, citations) ?? whyUnsupported(withoutPeriod(body), applies, sourcesOf(citations, history));
  if (flaw) throw new Refusal(flaw);

  const saying = statingCitations(body, citations);
  const notes = citations.filter(({ voice }) => voice === "note");
  const isOrder = applies.always && ORDER.test(body) && notes.length === 0;
  if ((isRule(kind) || isOrder) && statingCitations(body, citations, ["person", "unvouched"]).length === 0) {
    const otherwise = isRule(kind)
      ? 'If only the agent or a note says it, make it a "fact".'
      : 'Without one, it cannot apply "always".';
    throw new Refusal(
      `A rule needs a person's own words that state it, or accept the agent's proposal of it. Quote them. ${otherwise}`,
    );
  }
  if (isRule(kind) && saying.length > 0 && heldOnlyOnce(body, saying))
    throw new Refusal("The person meant it only for that moment. Leave it out, or keep their limit in the body.");

  // A newly cited unvouched quote makes the claim a suggestion, even next to a person's quote. An earlier one is ignored if the
  // trusted quotes cover the claim without it.
  const trusted = citations.filter((one) => !isUnvouched(one));
  if (cited.some(isUnvouched) || (trusted.length < citations.length && !coversAsMuch(body, trusted, citations)))
    return "suggested";
  const isWitness = (one: Citation): boolean =>
    one.voice === "person"
      ? sharesTopic(body, quotedSentences(one))
      : one.voice !== "none" && isAgentsOwn(body, one, trusted, history);
  const vouched = saying.length > 0 || (!isRule(kind) && !isOrder && trusted.some(isWitness));
  return vouched && !(await needsApproval(history.store, history.scope.scope_id, history.config)) ? "active" : "suggested";
}

/**
 * Whether the agent's quote counts as evidence. It does not if the agent only relays a page that it read. In a conversation with
 * a customer, it counts only if a source document backs the claim.
 */
function isAgentsOwn(claim: string, { turn, session }: Citation, all: Citation[], history: SessionCache): boolean {
  const [profile, sources] = [history.profileOf(session), all.filter(({ voice }) => voice === "source").map(quotedSentences)];
  if (sources.length > 0 && supportClaim(sources, claim)) return true;
  return servesCustomers(session, profile)
    ? sourceOf(claim, session, profile) !== undefined
    : !repeatsToolOutput(claim, turn, session.turns);
}

/** Whether the quotes in `some` cover nearly as much of a claim as `all` do. */
function coversAsMuch(claim: string, some: Citation[], all: Citation[]): boolean {
  const shareIn = (citations: Citation[]): number => shareOf(claim, termsIn(citations.map(quotedSentences)));
  return shareIn(some) >= MOST * shareIn(all);
}

/** Refuses a change to a suggestion that waits for a person. A reader may archive only the local extractor's suggestions. */
export function checkNotAwaitingReview({ record_id, status, origin }: MemoryRecord): void {
  if (status === "suggested" && origin !== "local")
    throw new Refusal(`${record_id} waits for a person's review, and is not served meanwhile. Leave it.`);
}

/** Throws `otherwise` unless one of `words` is about the statement's subject, and they do not contradict it. */
export function checkRepeat(statement: string, words: (Citation | string)[], otherwise: string): void {
  const texts = words.map((one) => (typeof one === "string" ? one : quotedSentences(one)));
  const accepted = words.some((one) => typeof one !== "string" && statingCitations(statement, [one]).length > 0);
  if (
    !(accepted || texts.some((text) => sharesTopic(statement, text) || sharesTopic(text, statement))) ||
    contradicts(statement, texts)
  )
    throw new Refusal(otherwise);
}

/**
 * Checks that the citations may end a record, and returns its end time. They must be later than the record, about its subject,
 * and a person's own words if the record rests on a person's.
 */
export async function checkEnding(
  record: MemoryRecord,
  citations: Citation[],
  history: SessionCache,
  successor = "",
): Promise<string> {
  if (citations.some(isUnvouched))
    throw new Refusal(`Unvouched words end no record. Quote a person's own later words alone, or leave ${record.record_id}.`);
  const own = await citationsOf(history, record.evidence);
  const byPerson = restsOnPerson(record, own);
  const entitled = citations.filter(
    (one) =>
      one.voice === "person" ||
      (!byPerson && one.voice !== "none" && isAgentsOwn(successor || quotedSentences(one), one, citations, history)),
  );
  if (entitled.length === 0)
    throw new Refusal(
      `Only ${byPerson ? "a person's own" : "a person's or the agent's"} later words can end ${record.record_id}. Quote them.`,
    );
  const saying = own.filter(({ voice }) => !byPerson || voice === "person");
  const lastSaid = saying.map(momentOf).sort().at(-1) ?? record.said_at;
  const later = entitled.filter((one) => momentOf(one) > lastSaid);
  if (later.length === 0)
    throw new Refusal(
      `${record.record_id} was last said on ${lastSaid.slice(0, 10)}, and these words are no later. Quote later ones, or leave it.`,
    );
  const [ending] = later.filter((one) => isAbout(record, successor, one)).sort((a, b) => momentOf(a).localeCompare(momentOf(b)));
  if (!ending)
    throw new Refusal(
      `The quotes do not end ${record.record_id}. Quote the words that do. If it still holds in part, reword it; if both hold, add a record.`,
    );
  return [record.valid_from, saidAt(ending.session, ending.turn)].sort()[1] as string;
}

/** Whether a person stated or accepted the record. A rule counts by its kind alone, since its turns may not be stored here. */
export function restsOnPerson(record: MemoryRecord, own: Citation[]): boolean {
  return isRule(record.kind) || record.origin === "manual" || own[0]?.voice === "person";
}

/**
 * Whether a citation concerns a record without just repeating it. The link may be the quote, the `successor` text, or the
 * question that the quote answers.
 */
function isAbout(record: MemoryRecord, successor: string, citation: Citation): boolean {
  const [{ body }, said] = [record, quotedSentences(citation)];
  if ([body, ...record.evidence.map(({ quote }) => quote)].some((text) => saysTheSame(text, said))) return false;
  if (successor)
    return (
      statingCitations(successor, [citation], [citation.voice]).length > 0 &&
      [said, successor].some((text) => sharesTopic(body, text))
    );
  const proposal = replyBefore(citation.session, citation.turn);
  return (
    sharesTopic(body, said) ||
    (proposal !== undefined && statingCitations(body, [citation]).length > 0 && /[?？]/.test(proposal.text))
  );
}
