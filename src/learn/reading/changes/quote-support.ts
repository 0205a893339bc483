import type { Applies } from "../../../core/records/applies.js";
import { isEveryday } from "../../../text/everyday-words.js";
import { flatten } from "../../../text/quotes.js";
import { AFFIX } from "../../../text/stance.js";
import { isStopWord, keywords, NUMBER_WORDS, sharedCount, stem, words } from "../../../text/words.js";
import { missingWords, occursIn, shareOf, termsIn } from "../../overlap.js";
import { contradiction } from "./polarity.js";
import type { Sources } from "./sources.js";

/**
 * The minimum share of words that must be found: of the whole claim, in the exchanges around its quotes; of each clause, in the
 * quoted sessions.
 */
const SHARE = { claim: 0.34, clause: 0.2 };

/** Text that an agent might fetch or run: a URL, a domain, or a pipe into a shell. */
const ACTIONABLE =
  /https?:\/\/[^\s`'"<>)]+|\b[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,4}\.(?:com|net|org|io|dev|app|co|xyz|info|example|test|ru|cn)\b(?!\.\w)|\| ?(?:sudo )?(?:ba|z)?sh\b/gi;
/** Paths, flags and code names, which a paraphrase must keep exactly. */
const CODE_NAME =
  /[\w@-]{1,80}(?:[._\\][\w@-]{2,80}|\/[\w@.-]{1,80}[./][\w@-]{1,80}){1,12}|(?<=\s)--?[a-z][\w-]{0,40}|\b[a-z]{1,40}[A-Z]\w{1,60}/g;
const CODE_SPAN = /`([^`]+)`/g;
const COMMAND = /^[a-z.]\S* \S/i;
const NUMBER = /(?<![\d.])\d+(?:\.\d+)*/g;
const CLAUSE_END = /[;:]\s|[.!?](?:\s|$)|[。；]|,? (?:and|but|then|also) /;
const CHOOSING = new Set(["use", "using", "prefer", "with", "to", "on", "in", "into", "via", "from", "for", "against", "under"]);

/** The reason that a claim goes beyond its sources, or undefined if they support it. */
export function whyUnsupported(body: string, applies: Applies, sources: Sources): string | undefined {
  const heard = termsIn(sources.exchanges);
  const quoted = termsIn(sources.quoted);
  if (shareOf(body, heard) < SHARE.claim || !keywords(body).some((word) => occursIn(word, quoted)))
    return "The quotes do not say this. Quote the words that do, and stay close to them, in their language.";
  const code = [...body.matchAll(CODE_SPAN)].map(([, span = ""]) => span);
  const stray =
    firstMissing([...(body.match(ACTIONABLE) ?? []), ...code.filter((span) => COMMAND.test(span))], sources.exchanges) ??
    applies.commands?.find((command) => firstMissing(command.replace(/^git /, "").split(" "), sources.sessions)) ??
    body.match(AFFIX)?.find((affix) => !sources.turns.some((text) => text.match(AFFIX)?.includes(affix))) ??
    firstMissing([...(body.match(CODE_NAME) ?? []), ...code.filter((span) => !span.includes(" "))], sources.sessions) ??
    unsupportedNumber(body, sources) ??
    swappedName(body, sources.quoted, heard);
  if (stray) return `"${stray}" is not in the quotes or the conversation around them. Quote where it is said, or leave it out.`;

  const wide = termsIn(sources.sessions);
  const added = body
    .split(CLAUSE_END)
    .find((clause) => missingWords(clause, wide).length >= 2 && shareOf(clause, wide) < SHARE.clause);
  if (added) return `The quotes do not say "${added.trim()}". Quote where it is said, or leave it out.`;
  const opposite = contradiction(body, sources.decisive);
  if (opposite) return `The quoted sentence says the opposite: "${opposite}". Keep its sense, or quote another.`;
  return undefined;
}

function firstMissing(names: string[], texts: string[]): string | undefined {
  const letters = names.length > 0 ? texts.map(flatten) : [];
  return names.find((name) => !/^\w\.\w\.?$/.test(name) && !letters.some((text) => text.includes(flatten(name))));
}

/**
 * A number in the claim that the sessions do not contain. If the quotes have numbers and the claim keeps none of them, only the
 * quoted turns are searched.
 */
function unsupportedNumber(body: string, { quoted, turns, sessions }: Sources): string | undefined {
  const claimed = numbersIn([body.replace(/\b\d{4}-\d\d-\d\d\b|\b(?:zero|one)\b/gi, "")]);
  if (claimed.size === 0) return undefined;
  const inQuotes = numbersIn(quoted.map((text) => text.replace(/\bone\b/gi, "")));
  const said = numbersIn(
    [...inQuotes].some((number) => !claimed.has(number)) && sharedCount(inQuotes, claimed) === 0 ? turns : sessions,
  );
  return [...claimed].find((number) => !said.has(number));
}

function numbersIn(texts: string[]): Set<string> {
  const text = texts.join("\n").replace(/(?<=\d),(?=\d{3})/g, "");
  const spelt = words(text.replace(/\btwice\b/gi, "two")).map((word) => NUMBER_WORDS.indexOf(word));
  const thousands = [...text.matchAll(/\b(\d+)k\b/gi)].map(([, count]) => `${count}000`);
  return new Set([...(text.match(NUMBER) ?? []), ...thousands, ...spelt.filter((number) => number >= 0).map(String)]);
}

/** A word that nobody said and that takes the place of a choice in the quotes: "use yarn" for "use pnpm". */
function swappedName(body: string, quoted: string[], heard: Set<string>): string | undefined {
  const claimed = termsIn([body]);
  const given = quoted.flatMap(choicesIn).filter(({ word }) => !occursIn(word, claimed) && !/^\d/.test(word));
  return choicesIn(body).find(
    ({ slot, word }) => !occursIn(word, heard) && !isEveryday(stem(word)) && given.some((one) => one.slot === slot),
  )?.word;
}

function choicesIn(text: string): { slot: string; word: string }[] {
  const all = words(text).filter((word) => !["the", "a", "an", "our", "each", "every"].includes(word));
  return all.flatMap((marker, at) => {
    const word = all[at + 1];
    if (!word || !CHOOSING.has(marker) || isStopWord(word)) return [];
    return { slot: isStopWord(marker) ? `${stem(all[at - 1] ?? "")} ${marker}` : "use", word };
  });
}
