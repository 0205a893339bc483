import type { DurableKind } from "../../core/record.js";
import { literalsIn } from "../../text/stance.js";
import { findRepeats, type Prompt, type Repeat, type RepeatQuote } from "../repeats.js";
import { rulesIn, tidy } from "./rules.js";
import { isTentative, standsAlone } from "./standing-alone.js";

/** A request that recurs across sessions, worded as a record. */
export interface Habit {
  kind: DurableKind;
  /** One wording of the request, followed by the number of sessions in which it was made. */
  body: string;
  /** True if some session worded it as an instruction or a reminder. It is then served, and otherwise only suggested. */
  isStanding: boolean;
  /** The stems that all its wordings share. */
  terms: string[];
  /** One quote for each session. The body is made from the first. */
  quotes: RepeatQuote[];
}

/**
 * The fewest sessions in which a request must be made, by its wording. An instruction ("don't …") needs more than a reminder
 * ("make sure …"), since instructions are more often for one task.
 */
const LEAST_SESSIONS = { request: 3, instruction: 3, reminder: 2 };
const MOST_SUGGESTED = 5;
const MOST_WORDINGS_TRIED = 50;
const LONGEST_INSTRUCTION = 120;
const HOW_OFTEN = / \(asked in \d+ sessions\)\.$/;

/** The habits that these prompts show: all that are standing instructions, and the commonest few of the rest. */
export function habitsIn(prompts: Prompt[]): Habit[] {
  const texts = new Map(prompts.map(({ session_key, turn, text }) => [`${session_key} ${turn}`, text]));
  const repeats = findRepeats(prompts);
  // A request that is made in some sessions and negated in others is a choice for each task, not a habit.
  const undisputed = repeats.filter((one) => !repeats.some((other) => other !== one && other.terms.join() === one.terms.join()));
  const habits = undisputed.flatMap((repeat) => asInstruction(repeat, texts) ?? asRequest(repeat) ?? []);
  return [
    ...habits.filter(({ isStanding }) => isStanding),
    ...habits.filter(({ isStanding }) => !isStanding).slice(0, MOST_SUGGESTED),
  ];
}

export function isHabit({ body }: { body: string }): boolean {
  return HOW_OFTEN.test(body);
}

function asInstruction(repeat: Repeat, texts: Map<string, string>): Habit | undefined {
  const instructions = repeat.wordings.slice(0, MOST_WORDINGS_TRIED).flatMap((wording) =>
    rulesIn(texts.get(`${wording.session_key} ${wording.turn}`) ?? "").flatMap(({ force, kind, quote }) => {
      // The request must be the instruction's first clause, and not something that came after it.
      const isFirstClause = quote.length <= LONGEST_INSTRUCTION && quote.split(/[,;]| and /, 1)[0]?.includes(wording.quote);
      const recurs = (force === "instruction" || force === "reminder") && repeat.sessions >= LEAST_SESSIONS[force];
      // "Retry 3 times" and "retry 5 times" are a change of mind, not a habit.
      const isUnchanged = literalsIn(wording.quote).every((one) =>
        repeat.quotes.every((other) => literalsIn(other.quote).includes(one)),
      );
      return isFirstClause && recurs && isUnchanged ? { kind, main: { ...wording, quote } } : [];
    }),
  );
  // The shortest wording is the least likely to include details of one task.
  const [shortest] = instructions.sort((a, b) => a.main.quote.length - b.main.quote.length);
  return shortest && habitOf(repeat, shortest.main, shortest.kind, true);
}

function asRequest(repeat: Repeat): Habit | undefined {
  if (repeat.sessions < LEAST_SESSIONS.request) return undefined;
  const isClear = ({ quote }: RepeatQuote): boolean => standsAlone(quote) && !isTentative(quote) && !/\d/.test(quote);
  // If most wordings refer to the current task, the request is specific to tasks and is not a habit.
  const clear = repeat.quotes.filter(isClear);
  return clear[0] && 2 * clear.length > repeat.sessions ? habitOf(repeat, clear[0], "preference", false) : undefined;
}

function habitOf({ terms, sessions, quotes }: Repeat, main: RepeatQuote, kind: DurableKind, isStanding: boolean): Habit {
  const text = tidy(main.quote)
    .replace(/[.!]+$/, "")
    .replace(/ please$/i, "");
  return {
    kind,
    body: `${text} (asked in ${sessions} sessions).`,
    isStanding,
    terms,
    quotes: [main, ...quotes.filter(({ session_key }) => session_key !== main.session_key)],
  };
}
