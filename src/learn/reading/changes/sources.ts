import { isToolCall, replyBefore, type StoredTurn } from "../../../core/session.js";
import { ownWords } from "../../../text/pasted.js";
import { sentencesOf } from "../../../text/sentences.js";
import { withoutPeriod } from "../../../text/time/periods.js";
import { authorityOf } from "../../authority.js";
import type { SessionCache } from "../history.js";
import type { Citation } from "./citations.js";

/** The text around a claim's quotes, in widening circles: `quoted`, `turns`, `exchanges`, `sessions`. */
export interface Sources {
  /** The sentences that were quoted. */
  quoted: string[];
  /**
   * The sentences checked for contradiction: a person's, or all if none is. The agent may describe the very thing a rule forbids.
   */
  decisive: string[];
  /** The quoted turns, and the agent turns that a quoted person was answering. */
  turns: string[];
  /** From the prompt before each quote to the prompt after it, with the agent's tool calls. */
  exchanges: string[];
  /** All that people and the agent said in those sessions. */
  sessions: string[];
}

/** Collects the sources of these citations. Pasted text, tool output and outsiders' words are left out: they support no claim. */
export function sourcesOf(citations: Citation[], history: SessionCache): Sources {
  const heard = citations.filter(({ voice }) => voice !== "none");
  const [turns, exchanges, sessions] = [
    new Map<StoredTurn, string>(),
    new Map<StoredTurn, string>(),
    new Map<StoredTurn, string>(),
  ];
  for (const { session, turn, voice } of heard) {
    const profile = history.profileOf(session);
    const add = (texts: Map<StoredTurn, string>, one: StoredTurn | undefined): void => {
      if (!one || texts.has(one)) return;
      const authority = authorityOf(one, profile);
      const isCall = one.state === "live" && isToolCall(one);
      if (authority === "person") texts.set(one, `${one.metadata?.command ?? ""} ${ownWords(one.text)}`);
      else if (authority === "assistant" || isCall || (one === turn && voice === "source")) texts.set(one, one.text);
    };
    const near = [turn, voice === "person" || voice === "unvouched" ? replyBefore(session, turn) : undefined];
    for (const one of near) add(turns, one);
    for (const one of [...near, ...exchangeAround(turn, session.turns)]) add(exchanges, one);
    for (const one of session.turns) add(sessions, one);
  }
  const quoted = heard.map(quotedSentences);
  const people = quoted.filter((_, at) => heard[at]?.voice === "person");
  return {
    quoted,
    decisive: (people.length > 0 ? people : quoted).map(withoutPeriod),
    turns: [...turns.values()],
    exchanges: [...exchanges.values()],
    sessions: [...sessions.values()],
  };
}

/** A quote expanded to whole sentences, since the quote itself may omit a preceding "never" or "if". */
export function quotedSentences({ turn: { text }, quote }: Citation): string {
  const from = text.indexOf(quote);
  const touched = sentencesOf(text).filter(({ start, text: own }) => start < from + quote.length && start + own.length > from);
  const [first, last] = [touched[0], touched.at(-1)];
  return first && last
    ? text.slice(Math.min(from, first.start), Math.max(from + quote.length, last.start + last.text.length))
    : quote;
}

function exchangeAround({ turn }: StoredTurn, turns: StoredTurn[]): StoredTurn[] {
  const from = turns.findLastIndex((one) => one.turn <= turn && one.speaker === "user");
  const answered = turns.findIndex((one) => one.turn >= turn && one.speaker !== "user" && one.speaker !== "system");
  const to = turns.findIndex((one, at) => at > answered && one.turn > turn && one.speaker === "user");
  return turns.slice(Math.max(0, from), to < 0 ? undefined : to);
}
