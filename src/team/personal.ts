import type { Kind } from "../core/record.js";

const SPEAKS_FOR_TEAM = /\b(?:we|our|us|everyone|everybody|the team)\b/i;
const LIKING =
  /\b(?:I(?: (?:really|just|much|usually|always|generally|personally|do not|don't|can't))*(?: (?:prefer|like|love|hate|dislike|enjoy|stand|tend)|(?:'d| would) (?:rather|prefer))|personally|the user (?:prefers|likes|dislikes|hates|wants))\b/i;
const ABOUT_ONESELF =
  /\b(?:I(?:'m| am) (?!not sure|going|thinking)|I (?:use|work|live|read|speak|find)\b|(?:call|tell|ask|show|give|address|remind|to|for|with) me\b|my |myself\b)/i;
const MANNER =
  /\b(?:(?:keep|make) (?:your |the )?(?:answers|replies|explanations|summaries)|your (?:answers|replies|responses|explanations|summaries|tone)|(?<=^|[.,;] |always |please |you |only )(?:answer|reply|respond|speak|talk|explain)(?: \w+)? in (?!json|xml|yaml|the\b|an?\b)[a-z]+|be (?:more |less )?(?:brief|concise|terse|verbose|blunt|direct)|apologi[sz]\w+|flatter\w*)/i;

/** Whether some words are about the person who said them, or about how they like to be spoken to, and not about the work. */
export function isPersonal(text: string, kind: Kind): boolean {
  const plain = text.replaceAll("’", "'");
  if (ABOUT_ONESELF.test(plain) && (kind !== "decision" || !SPEAKS_FOR_TEAM.test(plain))) return true;
  return !SPEAKS_FOR_TEAM.test(plain) && (LIKING.test(plain) || MANNER.test(plain));
}
