import type { Profile } from "../../../core/config/profile.js";
import type { StoredTurn } from "../../../core/session.js";
import { oneLine, printable, shorten } from "../../../core/text.js";
import { pastedSpans } from "../../../text/pasted.js";
import { type Sentence, sentencesOf } from "../../../text/sentences.js";
import { isAssent } from "../../assent.js";
import { authorityOf } from "../../authority.js";
import { beforeReading } from "../../reading-conversation.js";
import { pickedOption } from "../changes/options.js";
import { findingsIn, NARRATES, type Remark, weightOf } from "./findings.js";

/** What a reader is shown of one turn. */
export interface Line {
  turn: number;
  at: string | null;
  /** Who spoke, and how. It never holds text from the transcript, so a transcript cannot forge a label. */
  label: string;
  text: string;
}

/** The most characters shown of each kind of text. */
const ROOM = { note: 6000, outsider: 600, unvouched: 400, pasted: 160, question: 700, referent: 240, proposal: 420, ending: 200 };
/** A prompt this short needs the agent's preceding words to be understood. */
const TERSE = 160;
/**
 * Limits by profile: `person` caps a prompt, agent text up to `whole` characters is shown in full, and `leastWeight` is the
 * threshold for a finding. A coding agent mostly narrates its work, so less of its text is shown.
 */
const CODING = { person: 1800, whole: 1200, leastWeight: 1.15 };
const OTHER_WORK = { person: 12_000, whole: 8000, leastWeight: 0.3 };
const GAP = " … ";

/**
 * Condenses a session for a reader: everything that people wrote, the agent text that each short reply refers to, and the agent's
 * notes, findings and last reply. Deterministic: the same turns always give the same lines.
 */
export function digestOf(turns: StoredTurn[], profile: Profile): Line[] {
  const { person, whole, leastWeight } = profile.id === "coding" ? CODING : OTHER_WORK;
  const spoken = beforeReading(turns).filter(
    (turn) => turn.state === "live" && authorityOf(turn, profile) !== "none" && !turn.metadata?.subagent,
  );
  const talk = spoken.filter((turn) => !isNote(turn));
  const isAgent = (turn: StoredTurn | undefined): boolean => turn !== undefined && authorityOf(turn, profile) === "assistant";
  const remarks = talk.flatMap((turn, at): Remark[] =>
    isAgent(turn) ? [{ turn, direct: !isAgent(talk[at - 1]) || !isAgent(talk[at + 1]) }] : [],
  );
  const isBrief = remarks.reduce((length, { turn }) => length + turn.text.length, 0) <= whole;
  const findings = new Map<number, Sentence[]>();
  for (const one of isBrief ? [] : findingsIn(remarks, leastWeight))
    findings.set(one.turn, [...(findings.get(one.turn) ?? []), one]);
  const following = new Map(talk.map((turn, at) => [turn, talk[at + 1]]));

  const shown = new Set<string>();
  return spoken.flatMap((turn): Line[] => {
    const next = following.get(turn);
    const [label, said] = isNote(turn)
      ? noteOf(turn)
      : isAgent(turn)
        ? [
            "agent",
            isBrief
              ? withoutNarration(turn, isAgent(next))
              : agentWords(turn, findings.get(turn.turn) ?? [], isAgent(next) ? "goes on" : next),
          ]
        : promptOf(turn, authorityOf(turn, profile) === "outsider", person);
    const text = oneLine(printable(said));
    if (
      label.startsWith("person") &&
      next?.speaker === turn.speaker &&
      next.actor === turn.actor &&
      next.text.startsWith(turn.text)
    )
      return [];
    // Drop repeats only if they are long: a repeated short prompt, such as "yes", answers something different each time.
    if (text === "" || (text.length > TERSE && shown.has(text))) return [];
    shown.add(text);
    return [{ turn: turn.turn, at: turn.at, label, text }];
  });
}

export function isNote({ metadata }: StoredTurn): boolean {
  return metadata?.note === true || Boolean(metadata?.instruction_edit);
}

function noteOf({ text, metadata }: StoredTurn): [label: string, text: string] {
  const written = metadata?.instruction_edit ? text.slice(text.indexOf("\n") + 1) : text;
  return ["note", `(${metadata?.file?.split(/[\\/]/).at(-1) ?? "memory"}) ${shorten(written, ROOM.note)}`];
}

function promptOf({ text, metadata }: StoredTurn, isOutsider: boolean, room: number): [label: string, text: string] {
  if (isOutsider) return ["outsider", shorten(text, ROOM.outsider)];
  if (metadata?.unvouched) return ["unvouched", shorten(text, room > CODING.person ? room : ROOM.unvouched)];
  const how = metadata?.channel === "refusal" ? ", refusing a tool" : metadata?.after_interrupt ? ", interrupting" : "";
  const command = metadata?.command ? `/${metadata.command.replace(/^\//, "")} ` : "";
  return [`person${how}`, command + withPastesMarked(text, room)];
}

function withPastesMarked(text: string, room: number): string {
  let [marked, from] = ["", 0];
  for (const { start, length } of pastedSpans(text)) {
    const pasted = shorten(oneLine(text.slice(start, start + Math.min(length, 4 * ROOM.pasted))), ROOM.pasted);
    marked += `${text.slice(from, start)}«pasted: ${pasted.replace(/[«»]/g, '"')}»`;
    from = start + length;
  }
  return abridged(marked + text.slice(from), room);
}

/** Shortens a prompt to its start and end, where people write around a pasted document, and its weightiest sentences between. */
function abridged(text: string, room: number): string {
  if (text.length <= room) return text;
  const sentences = sentencesOf(text);
  const ends = [...leading(sentences, room * 0.4), ...leading(sentences.toReversed(), room * 0.25)];
  const weighty = sentences.map((sentence) => ({ sentence, weight: weightOf(sentence) })).filter(({ weight }) => weight > 0.5);
  const between = weighty.sort((a, b) => b.weight - a.weight).map(({ sentence }) => sentence);
  return joined(text, [...ends, ...leading(between, room * 0.35)]) || shorten(text, room);
}

/** A turn's whole text, or nothing if it only announces the agent's next step. */
function withoutNarration({ text }: StoredTurn, goesOn: boolean): string {
  return goesOn && NARRATES.test(text) && sentencesOf(text).length === 1 ? "" : text;
}

/**
 * The part of an agent turn to show: its findings, plus the sentences that a person's reply refers to or, if the session ends
 * there, its opening sentences.
 */
function agentWords(turn: StoredTurn, findings: Sentence[], reply: StoredTurn | "goes on" | undefined): string {
  const { text, metadata } = turn;
  if (reply === "goes on") return joined(text, findings);
  const sentences = sentencesOf(text);
  if (!reply) return joined(text, [...findings, ...leading(sentences, ROOM.ending)]);
  const picked = pickedOption(text, sentences, reply.text);
  if (metadata?.question === true)
    return joined(text, picked.length > 0 ? [...sentences.slice(0, 2), ...picked] : leading(sentences, ROOM.question));
  const asks = /[?？]/.test(text.slice(-ROOM.referent));
  const room = isAssent(reply) ? ROOM.proposal : asks && reply.text.length <= TERSE ? ROOM.referent : 0;
  return joined(text, [...findings, ...picked, ...leading(sentences.toReversed(), room)]);
}

/** The first sentences that fit in `room` characters: at least one, unless `room` is 0. */
function leading(sentences: Sentence[], room: number): Sentence[] {
  let length = 0;
  const over = sentences.findIndex(({ text }) => {
    length += text.length;
    return length > room;
  });
  return room === 0 ? [] : sentences.slice(0, over < 0 ? sentences.length : Math.max(1, over));
}

/** Joins sentences in their original order, with an ellipsis where words were left out. */
function joined(text: string, sentences: Sentence[]): string {
  const ordered = [...new Map(sentences.map((one) => [one.start, one])).values()].sort((a, b) => a.start - b.start);
  let [result, end] = ["", 0];
  for (const { start, text: sentence } of ordered) {
    const between = text.slice(end, start);
    result += (result === "" ? "" : /\p{L}/u.test(between) ? GAP : between) + sentence;
    end = start + sentence.length;
  }
  return result;
}
