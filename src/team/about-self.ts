import type { MemoryRecord } from "../core/record.js";
import { isEnglish } from "../text/english.js";
import { stems } from "../text/words.js";
import { isAboutWork } from "./about-work.js";

const SPEAKS_FOR_TEAM = /\b(?:we|our|us|everyone|everybody|the team)\b/i;
const LIKING =
  /\b(?:I(?: (?:really|just|much|usually|always|generally|personally|do not|don't|can't))*(?: (?:prefer|like|love|hate|dislike|enjoy|stand|tend)|(?:'d| would) (?:rather|prefer))|personally|the user (?:prefers|likes|dislikes|hates|wants))\b/i;
const FIRST_PERSON = /(?<![\w./`-])(?:i|im|ive|me|my|mine|myself)(?![\w/`-]|\.\w)/i;
/** Phrases such as "I want you" or "I think", which only introduce a statement and reveal nothing about the speaker. */
const FRAME =
  /\bi(?:'ve| have|'d)? (?:already |just )?(?:(?:want|need|expect|like|told|asked) you|said|mean|think|decided|agreed?|chose|(?:prefer|want|suggest)(?= that we| us))\b/gi;
/** How a reader's paraphrase refers to the speaker. */
const THIRD_PERSON =
  /\b(?:he|she|his|her|him)\b|\bthe (?:maintainer|developer|person|author|owner)(?:'s)?\b|\bthe user(?:'s (?:\w+ )?(?:laptop|machine|schedule|hours|health)| (?:has|is|was|works|lives|attends|takes|suffers|cannot|can't))\b/i;
/** Topics of private life. They catch a note with no pronoun, such as "no deploys on Tuesdays, dialysis". */
const PRIVATE_LIFE =
  /\b(?:chemo\w*|cancer|dialysis|\w{0,12}therap(?:y|ist)|(?:onc|cardi|neur|radi|gyna?ec|dermat)olog\w+|injur(?:y|ies)|hurts|eyesight|illness|job[- ](?:hunt|search)\w*|surgery|doctor'?s|dentist|hospital|medicat\w+|migraines?|pregnan\w+|ivf|(?:maternity|paternity|parental|sick|medical) leave|off sick|adhd|autis\w+|dyslex\w+|diabet\w+|epilep\w+|depress\w+|anxiety|colou?r[- ]?blind\w*|disabilit\w+|rehab|divorce|custody|funeral|wife|husband|spouse|girlfriend|boyfriend|kids?|daughter|son|m[ou]m|dad|daycare|childcare|school (?:run|pick[- ]?up)|church|mosque|synagogue|prayers?|sabbath|shabbat|ramadan|job interviews?|appointments? (?:then|that day)|(?:on|for) (?:vacation|holiday))\b/i;
const MANNER =
  /\b(?:(?:keep|make) (?:your |the )?(?:answers|replies|explanations|summaries)|your (?:answers|replies|responses|explanations|summaries|tone)|(?<=^|[.,;] |always |please |you |only )(?:answer|reply|respond|speak|talk|explain)(?: \w+)? in (?!json|xml|yaml|the\b|an?\b)[a-z]+|be (?:more |less )?(?:brief|concise|terse|verbose|blunt|direct)|apologi[sz]\w+|flatter\w*)/i;

/**
 * Whether a text may be personal: about its speaker, or about how they like to be spoken to. It errs towards true, which it
 * returns for any text that is not English or not clearly about work.
 */
export function mayBeAboutSelf(text: string): boolean {
  const plain = text.replaceAll("’", "'");
  if (!isEnglish(plain) || FIRST_PERSON.test(plain.replace(FRAME, " ")) || THIRD_PERSON.test(plain) || PRIVATE_LIFE.test(plain))
    return true;
  if (!isAboutWork(plain.replace(FRAME, "we"))) return true;
  return !SPEAKS_FOR_TEAM.test(plain) && (LIKING.test(plain) || MANNER.test(plain));
}

/** Whether a record stays on this machine until the person shares it. Never true in a `user` scope, which is shared whole. */
export function staysLocal({
  title,
  body,
  why,
  decision,
  alternatives,
  consequences,
  evidence,
  scope_type,
}: MemoryRecord): boolean {
  if (scope_type === "user") return false;
  // Skip a truncated title: it only repeats the start of the body.
  const wording = [title.endsWith("…") ? null : title, body, why, decision, alternatives, consequences].flatMap(
    (text) => text ?? [],
  );
  const quotes = evidence.map(({ quote }) => quote);
  if ([...wording, ...quotes.slice(0, 1)].some(mayBeAboutSelf)) return true;
  // A personal quote after the first is just omitted from the push, unless the wording has a word found only in such quotes.
  const [personal, open] = [true, false].map((is) => stems(quotes.filter((quote) => mayBeAboutSelf(quote) === is).join("\n")));
  return [...stems(wording.join("\n"))].some((term) => personal?.has(term) && !open?.has(term));
}
