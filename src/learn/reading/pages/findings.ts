import type { StoredTurn } from "../../../core/session.js";
import { type Sentence, sentencesOf } from "../../../text/sentences.js";
import { stems } from "../../../text/words.js";

/** A sentence of the agent's that may say something which outlasts the task. */
export interface Finding extends Sentence {
  turn: number;
}

const SHORTEST = 40;
const LATEST_HOLDERS = 20;
const EXPLAINS = /cause|why|problem|issue|bug|lesson|note|key/i;
/** The agent says what it is about to do. */
export const NARRATES =
  /^(?:now,? |first,? |next,? |ok,? |good\W+)*(?:let me|let's|i['’]ll|i will|i need to|i['’]m going|i should)\b/i;
/** A sentence is a repeat if one earlier finding has this share of its terms. */
const SAID_ALREADY = 0.75;

/**
 * What each pattern adds to a sentence's weight. The patterns test form, not subject: explaining, contrasting, generalising and
 * obliging add weight; narrating, asking and reporting progress subtract. The reader judges the sentences that pass.
 */
const SIGNS: [sign: RegExp, weight: number][] = [
  [
    /\b(?:because|since|so|which (?:means|is why|was)|that'?s why|caus(?:e|ed|es|ing)|due to|otherwise|therefore|hence)\b|因为|所以|ため|ので/i,
    1.2,
  ],
  [/\b(?:root cause|the (?:real |actual )?(?:problem|issue|bug|reason|cause|catch|culprit)|turns out|found it)\b|原因/i, 1.2],
  [/\b(?:not|no|never|without|cannot|unless|instead|rather|but|despite|however)\b|n['’]t\b|不|ない/i, 0.8],
  [/\b(?:only|always|never|every|all|any|unconditionally|each time)\b/i, 0.7],
  [/\b(?:must|needs?|requires?|required|should|has to|have to|expects?)\b|必须|必要/i, 0.6],
  [/\b(?:defaults?|limits?|by design|intentional\w*|deliberate\w*|on purpose|silent\w*|contract|convention)\b/i, 1.1],
  [/\b(?:fail|break|leak|block|reject|refus|ignor|drop|miss|disabl|bypass|crash|overwrit|cach|skip)\w*/i, 0.5],
  [/`[^`]+`|\b[a-z]+[A-Z]\w+|\b[A-Z]{2,}_[A-Z]|\s--?[a-z]/, 0.7],
  [/\w \b(?:now|no longer)\b|\s[—–]\s/, 0.6],
  [/\w\W*\s\*\*[^*]+\*\*/, 0.5],
  [NARRATES, -3],
  [/[?？]\W{0,3}$/, -2],
  [/:\**$/, -0.8],
  [/\b(?:would|could|might|may|maybe|perhaps|probably|likely|if you|want me)\b/i, -0.9],
  [/\b(?:pass(?:es|ed|ing)?|green|clean|committed|pushed|merged|done|complete[d]?)\b|[✅❌✓]/i, -0.9],
  [/\b[\da-f]{7,40}\b|\.\w{1,4}:\d+|\blines? \d+|#\d+|https?:/, -0.6],
];

/** An agent's turn. `direct` marks its first or last turn in answer to a prompt, where conclusions usually are. */
export interface Remark {
  turn: StoredTurn;
  direct: boolean;
}

/** The sentences that weigh at least `least`, in order, without those that repeat an earlier one. */
export function findingsIn(remarks: Remark[], least: number): Finding[] {
  const shown = new Map<string, number[]>();
  const findings: Finding[] = [];
  for (const { turn, direct } of remarks) {
    const sentences = sentencesOf(turn.text).filter(({ form }) => form !== "heading");
    // Penalise long replies: a smaller share of their sentences is worth keeping.
    const setting = (direct ? 0.7 : 0) - Math.log1p(sentences.length / 8) / 2;
    for (const [place, sentence] of sentences.entries()) {
      if (Buffer.byteLength(sentence.text) < SHORTEST || weightOf(sentence) + setting - Math.log1p(place) / 4 < least) continue;
      const terms = stems(sentence.text);
      if (mostShared(terms, shown) >= SAID_ALREADY * terms.size) continue;
      for (const term of terms) shown.set(term, [...(shown.get(term) ?? []).slice(-LATEST_HOLDERS), findings.length]);
      findings.push({ ...sentence, turn: turn.turn });
    }
  }
  return findings;
}

/** A sentence's weight as a finding. Length is penalised: a long sentence matches more patterns by chance, and uses more room. */
export function weightOf({ text, form, under }: Sentence): number {
  const signs = SIGNS.reduce((sum, [sign, weight]) => (sign.test(text) ? sum + weight : sum), 0);
  return signs - text.length / 250 - (form === "row" ? 1 : 0) + (EXPLAINS.test(under) ? 0.5 : 0);
}

function mostShared(terms: Set<string>, holders: Map<string, number[]>): number {
  const counts = new Map<number, number>();
  for (const term of terms) for (const holder of holders.get(term) ?? []) counts.set(holder, (counts.get(holder) ?? 0) + 1);
  return Math.max(0, ...counts.values());
}
