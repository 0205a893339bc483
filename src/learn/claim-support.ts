import type { Profile } from "../core/config/profile.js";
import { type Draft, isRule } from "../core/record.js";
import { replyBefore, type StoredSession, type StoredTurn } from "../core/session.js";
import { ownWords } from "../text/pasted.js";
import { sentencesOf } from "../text/sentences.js";
import { disputesDropping, type Stance, stanceOf } from "../text/stance.js";
import { sharedCount, stems } from "../text/words.js";
import { isAssent } from "./assent.js";
import { authorityOf } from "./authority.js";
import { isSecondHand } from "./relayed.js";

/** Paths, hosts, hashes, numbers and code names: what a paraphrase has no reason to change. */
const SPECIFIC = /[\w@-]{1,80}(?:[./\\_][\w@-]{2,80}){1,12}|\b[\da-f]{0,60}\d[\da-f]{1,60}\b/gi;
/** Words that make a sentence conditional or uncertain. */
const HEDGE = /\b(?:if|when(?:ever)?|unless|whether|wonder\w*|maybe|perhaps|might|(?:we|i) could)\b/i;

/**
 * The share of a claim's terms that must occur in the turns that it cites: of the terms that it asserts, and of all its words.
 */
const SHARE = { asserted: 0.8, worded: 0.4 };

/**
 * Whether a record that an agent added says no more than the turns it cites. A real quote proves nothing by itself: any claim
 * could cite "ok, thanks".
 */
export function isSupported(draft: Draft, session: StoredSession, profile: Profile): boolean {
  const cited = session.turns
    .filter(({ turn }) => draft.citations.some((citation) => citation.turn === turn))
    .map((turn) => (authorityOf(turn, profile) === "person" ? { ...turn, text: ownWords(turn.text) } : turn));
  const people = cited.filter((turn) => authorityOf(turn, profile) === "person");
  const passesOn = (reply: StoredTurn): boolean => isSecondHand(draft.body, reply, session.turns);
  const accepted = people
    .flatMap((turn) => (isAssent(turn) ? (replyBefore(session, turn) ?? []) : []))
    .filter((reply) => !isRule(draft.kind) || !passesOn(reply));
  // The assistant's own turns can support a fact. They support a rule only if a person accepted them.
  const assistants = cited.filter((turn) => authorityOf(turn, profile) === "assistant" && !isRule(draft.kind));
  const sources = [...people, ...accepted, ...assistants];
  const wording = [draft.title.replace(/\S*…$/, ""), draft.body, draft.why].join("\n");

  const heard = plain(sources.map(({ text }) => text).join("\n"));
  if (!(plain(wording).match(SPECIFIC) ?? []).every((token) => heard.includes(token) || /^\w\.\w$/.test(token))) return false;
  const said = termsIn(sources);
  const shareOf = (terms: ReadonlySet<string>): number => sharedCount(terms, said) / Math.max(1, terms.size);
  return (
    shareOf(stanceOf(wording).terms) >= SHARE.asserted &&
    shareOf(stems(wording)) >= SHARE.worded &&
    agrees(draft, cited, accepted)
  );
}

/**
 * Whether the quoted sentences are not all questions, and the claim keeps their negations, conditions, exceptions and numbers.
 */
function agrees({ body, citations }: Draft, cited: StoredTurn[], accepted: StoredTurn[]): boolean {
  const claim = stanceOf(body);
  const quoted = cited.flatMap(({ turn, text }) => {
    const quote = citations.find((citation) => citation.turn === turn)?.quote ?? "";
    const from = text.indexOf(quote);
    return sentencesOf(text).filter(
      (sentence) => sentence.start < from + quote.length && sentence.start + sentence.text.length > from,
    );
  });
  if (quoted.length === 0 || quoted.every(({ text }) => /[?？]$/.test(text))) return false;
  if (accepted.length === 0 && quoted.every(({ text }) => HEDGE.test(text)) && !HEDGE.test(body)) return false;
  const relevant = [...quoted, ...accepted.flatMap(({ text }) => sentencesOf(text))].map(({ text }) => stanceOf(text));
  const closest = relevant.reduce((best, stance) =>
    sharedCount(stance.terms, claim.terms) > sharedCount(best.terms, claim.terms) ? stance : best,
  );
  if (disputesDropping(claim, closest) || !quoted.every(({ text }) => keepsNumbers(claim, text))) return false;
  const shared = [...claim.terms].filter((term) => closest.terms.has(term));
  const flipped = shared.filter((term) => claim.denied.has(term) !== closest.denied.has(term));
  const bothDeny = shared.some((term) => claim.denied.has(term) && closest.denied.has(term));
  return shared.length > 0 && (flipped.length === 0 || bothDeny) && (claim.narrows || !closest.narrows);
}

/**
 * Whether a claim takes its number from the right clause: from "3 times for billing and 5 for search", billing must get the 3.
 */
function keepsNumbers(claim: Stance, sentence: string): boolean {
  const clauses = sentence.split(/[,;] | and | but /).map((clause) => stanceOf(clause));
  const isCited = ({ numbers }: Stance): boolean => sharedCount(numbers, claim.numbers) > 0;
  const cited = clauses.filter(isCited);
  const others = clauses.filter((clause) => clause.numbers.size > 0 && !isCited(clause));
  const onlyInOthers = (term: string): boolean =>
    !cited.some(({ terms }) => terms.has(term)) && others.some(({ terms }) => terms.has(term));
  const leftOut = cited.some(({ terms }) => [...terms].some((term) => !claim.terms.has(term)));
  return cited.length === 0 || !leftOut || ![...claim.terms].some(onlyInOthers);
}

function termsIn(turns: StoredTurn[]): Set<string> {
  const text = turns.map((turn) => turn.text).join("\n");
  return new Set([...stems(text), ...stanceOf(text.slice(0, 20_000)).terms]);
}

function plain(text: string): string {
  return text.toLowerCase().replace(/(?<=\d),(?=\d{3})/g, "");
}
