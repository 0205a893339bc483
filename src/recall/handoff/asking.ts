/** A prompt with more characters than this is taken to describe its own task, and never as a request to resume. */
const LONGEST = 240;
const RESUMES = new RegExp(
  [
    /\bwhere (?:(?:did|had|have) )?(?:we|i|you|things|claude(?: code)?|codex|gemini|cursor|opencode|pi|(?:the |my |our )?(?:\w+ )?(?:session|chat|conversation|agent))(?:['’]d|['’]ve| had| have| last)? (?:(?:left|leave) (?:it |things )?off|stopped)\b/,
    /\bwhat(?:['’]s| is| was)? (?:still )?(?:left|open|remain\w*|unfinished)\b.{0,20}\b(?:yesterday|last (?:session|time))\W*$/,
    /\bwhere (?:were|was|did|are) (?:we|i|you)(?: (?:at|stop\w*|get to|last))?\W*$/,
    /\bwhat (?:were|was|did|have) (?:we|i|you) (?:been |last )?(?:work|do)\w*(?: on)?(?: last\b.*| yesterday| before)?\W*$/,
    /\b(?:continue|resume|finish|pick up|carry on|take over)\b.{0,40}\b(?:(?:last|previous|earlier|other) (?:session|time|chat|conversation|work|task|agent)|yesterday|(?:was|were) (?:doing|working on)|started)\b/,
    /^\W*(?:(?:ok|okay|so|hi|hey|please|let['’]?s|can you)\W+)*(?:continue|resume|carry on|keep going|pick (?:it|this) (?:back )?up)(?: (?:(?:the|our|my) (?:[\w-]+ ){0,3})?work(?:ing)?)?(?:\W+please)?\W*$/,
    /^(?:继续|繼續|続き|계속|weiter(?:machen)?|mach weiter|contin[uú]a|continuons)\W*$|上次.{0,8}(?:继续|工作)|继续上次|前回の続き|続きから/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);

/** Whether a conversation's first prompt asks to go on with earlier work. */
export function asksToResume(prompt: string): boolean {
  return prompt.length <= LONGEST && RESUMES.test(prompt.trim());
}
