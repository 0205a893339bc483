import { LIMITS } from "../../core/limits.js";
import type { MemoryRecord } from "../../core/record.js";
import { relationOf } from "../../curate/relation.js";
import type { Injection } from "../../store/records/injections.js";
import type { PlacedTurn } from "../../store/sessions/symptoms.js";
import { type Stance, stanceOf } from "../../text/stance.js";

const CORRECTS =
  /^\W*(?:no[,.!]|nope\b|again\b|stop \w+ing\b|(?:please,? )?(?:don['’]?t|do not|never|always)\b)|\b(?:i (?:already |just )?(?:told|asked) you|(?:as|like) i (?:said|told)|i (?:already )?said|you keep|how many times|instead of|[,;] (?:not|never))\b|不要|别再|ないで/i;
const EXASPERATION =
  /^\W*(?:(?:no|nope|again|once more|please|(?:as |like )?i(?:['’]ve)? (?:already |just )?(?:said|told you|asked you)(?: before| already)?(?: to| that)?)\b[\s,.:!—-]*)+/i;
/** The prompt that restates a rule also recalls it, within moments. That injection came too late to count. */
const SAME_PROMPT_MILLISECONDS = 10_000;

/** One thing that a person said, and each turn in which they said it, earliest first. */
export interface Repeat {
  text: string;
  scope_id: string;
  record: MemoryRecord | undefined;
  said: PlacedTurn[];
}

/** Groups the evidence of rules with the corrections in replies, which may never have become records. */
export function groupRepeats(rules: MemoryRecord[], replies: (PlacedTurn & { scope_id: string })[]): Repeat[] {
  const repeats: Repeat[] = [];
  const byTerm = new Map<string, { repeat: Repeat; stance: Stance }[]>();
  const open = (repeat: Repeat, stance: Stance): void => {
    repeats.push(repeat);
    const entry = { repeat, stance };
    for (const term of stance.terms) byTerm.set(term, [...(byTerm.get(term) ?? []), entry]);
  };
  for (const record of rules) {
    open({ text: record.body, scope_id: record.scope_id, record, said: timesSaid(record) }, stanceOf(record.body));
  }
  for (const { scope_id, ...reply } of replies) {
    for (const text of correctionsIn(reply.text)) {
      const stance = stanceOf(text.replace(EXASPERATION, ""));
      const near = new Set([...stance.terms].flatMap((term) => byTerm.get(term) ?? []));
      const same = [...near].find(({ repeat, stance: earlier }) => {
        const applies = repeat.scope_id === scope_id || repeat.record?.scope_type === "user";
        return applies && relationOf(earlier, stance) === "repeat";
      });
      if (same) same.repeat.said.push({ ...reply, text });
      else if (stance.terms.size > 0) open({ text, scope_id, record: undefined, said: [{ ...reply, text }] }, stance);
    }
  }
  return repeats.map((repeat) => {
    const turns = new Map(repeat.said.map((one) => [`${one.session_key} ${one.turn}`, one]));
    return { ...repeat, said: [...turns.values()].sort((a, b) => (a.at ?? "").localeCompare(b.at ?? "") || a.turn - b.turn) };
  });
}

/** Whether one of a session's injections had put the record before the agent by this time. */
export function wasServed(recordId: string, at: string | null, injections: Injection[]): boolean {
  return injections.some(({ record_ids, event, at: servedAt }) => {
    const lead = Date.parse(at ?? "") - Date.parse(servedAt);
    return record_ids.includes(recordId) && lead > (event !== "start" ? SAME_PROMPT_MILLISECONDS : 0);
  });
}

function correctionsIn(reply: string): string[] {
  const prose = reply.replace(/```[\s\S]*?(?:```|$)|^\s*>.*/gm, "\n");
  const sentences = prose.split(/\n|(?<=[.!?]) |(?<=[。！？])/).map((sentence) => sentence.trim());
  return sentences.filter((sentence) => sentence.length <= LIMITS.quoteCharacters && CORRECTS.test(sentence));
}

/** A session's best quote says the rule. Its other quotes may only support it, so they count if they say the same. */
function timesSaid({ evidence }: MemoryRecord): PlacedTurn[] {
  const own = evidence.filter(({ speaker }) => speaker === "user");
  return own.flatMap((item) => {
    const best = own.find(({ session_key }) => session_key === item.session_key) ?? item;
    const counts = best === item || relationOf(stanceOf(best.quote), stanceOf(item.quote.replace(EXASPERATION, ""))) === "repeat";
    return counts ? { ...item, text: item.quote } : [];
  });
}
