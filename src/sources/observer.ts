/**
 * Memory plugins start "observer" sessions, in which a model watches the real session. No client marks these, so they are
 * recognised by this many characters of their first prompt.
 */
const OPENING_CHARACTERS = 600;
/** Wording that assigns the model a role, or hands it a transcript to work on. */
const ASSIGNS_ROLE =
  /(?:^|[.!:\n,]\s*)(?:you(?: are|['’]re) (?!not\b|right\b|wrong\b)|you will (?:be|act|receive|observe|watch)\b|your (?:\w+ )?(?:job|role|task|purpose) is\b|(?:act|serve) as\b|role:)|^(?:summari[sz]e|analy[sz]e|extract|compress)\b[^.\n]{0,60} the following (?:\w+ )?(?:conversation|transcript|session)\b/i;
const WATCHES =
  /\b(?:observ|watch|monitor|summari[sz]|note[- ]?tak|scribe|record(?:s|er|ing)?\b|distil|extract|compress|memor(?:y|ies)\b)/i;
const ANOTHER_SESSION =
  /\b(?:another|other|primary|main|parent|different|separate|following|\w+['’]s) (?:[\w-]{1,20} ){0,3}(?:session|conversation|transcript)s?\b(?! (?:store|cookie|token|table|id|data|handl|manag))|\b(?:session|conversation|transcript) (?:below|that follows|of another|between)\b/i;
/** A tag that wraps the watched conversation, such as `<transcript>` or `<observation>`. */
const TRANSCRIPT_TAG =
  /^<(?:[\w-]{0,40}observ[\w-]{0,40}|(?:[\w-]{1,30}[_-])?transcript(?:[_-][\w-]{1,30})?|(?:session|conversation|tool)[_-][\w-]{1,30})[\s>]/im;

/** Whether a session's first prompt sets the model to watch or digest some other conversation. */
export function castsAsObserver(prompt: string): boolean {
  const opening = prompt.slice(0, OPENING_CHARACTERS);
  return ASSIGNS_ROLE.test(opening) && ((WATCHES.test(opening) && ANOTHER_SESSION.test(opening)) || TRANSCRIPT_TAG.test(prompt));
}
