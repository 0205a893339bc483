import { LIMITS } from "../core/limits.js";
import type { Draft } from "../core/record.js";
import { givesCredential } from "../core/redaction/credential.js";
import type { StoredTurn } from "../core/session.js";
import { oneLine, shorten } from "../core/text.js";
import { ORDERS } from "../text/paste/cues.js";
import { sentencesOf } from "../text/sentences.js";
import { holdsCjk } from "../text/words.js";

const GUIDANCE_CHARACTERS = 320;
const WITHHELD = /\[(?:REDACTED|forgotten|private)\b/i;
const LABELLED = /^\W{0,2}(Why|How to apply)\W{0,2}:\W{0,2}/im;
const OPENS_WITH_ORDER =
  /^\W{0,3}(?:[\p{L} ]{1,30}:\W{1,3})?(?:always|never|do not|don['’]t|prefer|avoid|(?:(?:the )?user|I) (?:always |never |strongly )?(?:prefers?|wants?|expects?|requires?))\b/iu;
const STATES_A_FACT = /^(?:\S+ ){1,6}(?:is|are|was|were|has|have|had|lives|uses|returns|fails)\b/i;
const GENERAL = /\b(?:preferences|rules|conventions|feedback|guidelines|workflow|general)\b/i;
const WORK_LOG = /^\W{0,3}(?:completed|done|changelog|(?:fixed|merged|shipped|released) (?:in|on|by))\b/i;
const FOR_A_WHILE = /\b(?:for now|this (?:time|week|sprint|pr|branch)|until|today|temporar\w+|in progress|todo)\b/i;

/**
 * Drafts a fact from a note, in the agent's own words. It gets `applies.always` only if it is standing guidance. There is no
 * draft for a note of a word or two, a log entry about finished work, or a note whose first sentence was partly redacted or
 * forgotten.
 */
export function draftOfNote({ turn, text, metadata }: StoredTurn): Draft | undefined {
  const topic = metadata?.topic ? `${metadata.topic}\n\n` : "";
  const note = text.startsWith(topic) ? text.slice(topic.length) : text;
  const [statement = "", ...labelled] = note.split(LABELLED);
  const [first] = sentencesOf(statement).filter(({ form }) => form !== "heading");
  const isFragment = !holdsCjk(note) && (first?.text.split(/\s+/, 3).length ?? 0) < 3 && note.split(/\s+/, 4).length < 4;
  if (!first || WITHHELD.test(first.text) || givesCredential(first.text) || WITHHELD.test(topic) || isFragment) return undefined;
  if (!metadata?.note_type && [topic, first.text].some((words) => WORK_LOG.test(words))) return undefined;

  const lead = plain(statement.slice(first.start).split("\n\n")[0] ?? "");
  const always = isGuidance(plain(first.text), metadata?.note_type, topic) && !FOR_A_WHILE.test(lead);
  // The topic is put before the body, except for guidance whose topic is generic or, as in a `feedback` note, repeats the note.
  const label = topic && !(always && (metadata?.note_type === "feedback" || GENERAL.test(topic))) ? `${plain(topic)}: ` : "";
  const body = cut(label + (always ? lead : plain(note)), always ? GUIDANCE_CHARACTERS : LIMITS.bodyCharacters);
  const why = labelled.findIndex((part) => /^why$/i.test(part));
  return {
    kind: "fact",
    title: shorten(body, LIMITS.titleCharacters),
    body,
    why: always && why >= 0 ? cut(plain(labelled[why + 1] ?? ""), GUIDANCE_CHARACTERS) || undefined : undefined,
    applies: { always },
    citations: [{ turn, quote: first.text }],
  };
}

/**
 * Whether a note is standing guidance. Claude Code gives corrections the type `feedback`. A note with no type must be under a
 * heading such as "User preferences", or be an order with no heading that limits it to one subject.
 */
function isGuidance(sentence: string, type: string | undefined, heading: string): boolean {
  const isOrder = OPENS_WITH_ORDER.test(sentence) || (/^\P{ASCII}/u.test(sentence) && ORDERS.test(sentence.slice(0, 12)));
  if (type === "feedback") return ORDERS.test(sentence) || !STATES_A_FACT.test(sentence);
  if (type !== undefined) return type === "preference" && isOrder;
  return /^(?:user|my) (?:preferences|feedback)\b/i.test(heading) || (isOrder && (heading === "" || GENERAL.test(heading)));
}

function plain(markdown: string): string {
  const lines = markdown.replace(/^#{1,6} +(.*)/gm, "$1:").replace(/([^\s.:;,!?])\n(?= {0,8}(?:[-*+]|\d{1,3}\.) )/g, "$1;\n");
  return oneLine(lines.replace(/^ {0,8}[-*+] /gm, "").replace(/(?<![\w/`*])\*\*(?=[\w`"])|(?<=[^\s/*])\*\*(?![\w/*])/g, ""));
}

/** Shortens a text to whole sentences, stopping before the first that does not fit, was redacted or gives a credential. */
function cut(text: string, room: number): string {
  let end = 0;
  for (const { start, text: sentence } of sentencesOf(text.slice(0, room + 1))) {
    if (start + sentence.length > room || WITHHELD.test(sentence) || givesCredential(sentence)) break;
    end = start + sentence.length;
  }
  return end > 0 || WITHHELD.test(text) ? text.slice(0, end) : shorten(text, room);
}
