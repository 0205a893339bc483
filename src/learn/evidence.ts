import type { Profile } from "../core/config/profile.js";
import { LIMITS } from "../core/limits.js";
import { type Draft, isRule, type StoredEvidence } from "../core/record.js";
import type { StoredSession, StoredTurn } from "../core/session.js";
import { ownWords } from "../text/pasted.js";
import { sharedCount, stems } from "../text/words.js";
import { type Authority, authorityOfQuote } from "./authority.js";
import { isSecondHand, repeatsToolOutput } from "./relayed.js";

/** If a person's turns contain this share of a claim's words, they stated the claim and did not merely agree to it. */
const OWN_SHARE = 0.4;

interface Cited {
  turn: StoredTurn;
  quote: string;
  authority: Authority;
}

/** A draft whose quotes have all been found in the stored turns that they cite. */
export interface Grounded extends Omit<Draft, "citations"> {
  evidence: StoredEvidence[];
  /** A person with authority stated or accepted it. */
  byPerson: boolean;
  /**
   * The words may have come from a program, an agent or a web page, so the record is at most suggested and supersedes nothing.
   */
  unvouched?: boolean;
}

/** The check that every extractor's drafts must pass: real quotes, from someone with the authority for that kind of record. */
export function keepGrounded(drafts: Draft[], session: StoredSession, profile: Profile): Grounded[] {
  const turns = new Map(session.turns.map((turn) => [turn.turn, turn]));
  return drafts.flatMap(({ citations, ...draft }) => {
    const cited = citations.flatMap(({ turn: number, quote }): Cited[] => {
      const turn = turns.get(number);
      return turn && isQuote(quote, turn) ? [{ turn, quote, authority: authorityOfQuote(quote, turn, profile) }] : [];
    });
    // Turns that a fork inherited give no authority here: they are extracted in the parent session.
    const own = cited.filter(({ turn }) => turn.state === "live");
    const people = own.filter(({ authority }) => authority === "person");
    const byPerson = people.length > 0;
    const witnesses = byPerson ? people : own.filter(({ authority }) => authority === "assistant" && !isRule(draft.kind));
    if (witnesses.length === 0) return [];
    const unvouched =
      witnesses.every(({ turn }) => turn.metadata?.unvouched) || (byPerson && isBareAssentToRelay(draft.body, cited, session));
    const unsure =
      draft.unsure ||
      unvouched ||
      (!byPerson && witnesses.every(({ turn }) => repeatsToolOutput(draft.body, turn, session.turns)));
    return [
      { ...draft, evidence: cited.map(({ turn, quote }) => evidenceOf(session, turn, quote)), byPerson, unvouched, unsure },
    ];
  });
}

export function evidenceOf(session: StoredSession, { turn, speaker, actor, at }: StoredTurn, quote: string): StoredEvidence {
  return { session_key: session.key, session_id: session.session_id, turn, speaker, actor, quote, at };
}

/** Whether the person only agreed to a claim that came from a source with no authority, directly or repeated by the assistant. */
function isBareAssentToRelay(claim: string, cited: Cited[], { turns }: StoredSession): boolean {
  const terms = stems(claim);
  const said = cited.filter(({ authority }) => authority === "person").map(({ turn }) => ownWords(turn.text));
  if (sharedCount(terms, stems(said.join("\n"))) >= OWN_SHARE * terms.size) return false;
  return cited.some(
    ({ turn, quote, authority }) => authority === "none" || (authority === "assistant" && isSecondHand(quote, turn, turns)),
  );
}

function isQuote(quote: string, turn: StoredTurn): boolean {
  const isQuotable = turn.state === "live" || turn.state === "inherited";
  return isQuotable && quote.trim() !== "" && quote.length <= LIMITS.quoteCharacters && turn.text.includes(quote);
}
