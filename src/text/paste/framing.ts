import { opensWithVerb } from "../verbs.js";
import { holdsCjk, isStopWord } from "../words.js";
import {
  ASKS_ABOUT,
  MAY_RETURN,
  OCCASION,
  ORDERS,
  OWN_SPEECH,
  OWNS_IT,
  PASSES_ON,
  POINTS,
  RETURNS,
  SAYS,
  SOURCE,
  SUBORDINATES,
} from "./cues.js";

/** Whose text a lead-in (the words before a colon, a quotation or a block) says will follow. */
export type Frame = "another's" | "own" | "unsaid";

/** Only this many characters of a lead-in, or of a remark after a paste, are examined. */
export const FRAME_CHARACTERS = 240;

const ORIGIN =
  /(?:^\W{0,4}|\b(?:is|are|was|it['’]?s|taken|straight|this|these|rules?|guidelines?|instructions|notes?|tips?) )(?:from|via|aus|von|из) (?!now|here|today|this point|me\b|my\b|jetzt)|^\W{0,4}(?:as )?per (?:the|their|his|her) /i;
const NOT_OURS = /\b(?:their|his|her|someone|somebody|another|other (?:team|project|repo)|upstream|competitor|third.party)\b/i;
const HANDLE = /^\W{0,3}(?:@[\w.-]{2,40}|[\w-]{1,40} ?\[bot\]|[\w-]{2,30}bot)\W{0,3}$/i;
const IS_STATEMENT =
  /\b(?:is|are|was|were|it|that|your|my|same|again|now|still|thanks?|nice|good|great|ok|\w+ed|looks?|works?|fails?)\b/i;
const ENDS_POINTING =
  /\b(?:(?<!\b(?:about|on|of|for|in|with|to|by|at|need|needs|fix|fixed) )this|the following|as follows)[.!?…]{1,3}$/i;
const PRESENTS =
  /^\W{0,3}(?:(?:here['’]?s|here is|below is) an? (?:\w+ ){1,2}|(?:copied|pasted|taken|grabbed|lifted|quoted) )from (?!my\b|our\b|me\b)/i;
const ASKS_OF_ADVICE =
  /\b(?:this|the following) (?:\w+ )?(?:advice|practice|tip|claim|quote|statement|sentence|suggestion)\b[^.!]{0,80}\?$/i;
const RECEIVED = /^\W{0,3}(?:this|here|below) is an? .{1,60} (?:i|we) (?:just )?(?:received|got|was sent|were sent)\W{0,3}$/i;
/** In "my cousin sent this", "my" does not mark the text as the writer's own. */
const ACQUAINTANCE = /^\W{0,3}my (?=\w)/i;
const POINTS_BACK = new RegExp(
  [
    String.raw`^\W{0,3}(?:that|this|these|(?:all of )?the (?:\w+ )?above|above|\^+)(?: \w+)?(?:['’]s| is| are| was| came| comes)? (?:(?:copied|pasted|taken|quoted) )?from (?!now|me\b|my\b)`,
    String.raw`^\W{0,3}(?:that|this|the above|so)(?:['’]s| is| was)? (?:what|how) (?!i\b|we\b|you\b)(?:\S+ ){1,6}(?:sa(?:ys?|id)|wrote|sent|posted|suggest|recommend|told|put|wants|thinks|claims)`,
    String.raw`\bnot my (?:own )?words\b`,
    String.raw`\b(?:found|got|copied|pasted|saw|read|received) (?:this|that|it|the above)(?: \w+)? (?:on|in|from|off|via)\b`,
    String.raw`^\W{0,3}(?!i\b|we\b|you\b)(?:\S+ ){1,5}(?:sent|wrote|posted|left|said|commented)(?: me| us)? (?:this|that|the above)(?:[.,!?]| on| in| to|$)`,
    String.raw`\b(?:summari[sz]e|translate|explain|of|about) the (?:\w+ )?above\b`,
    String.raw`^[(—–-]{1,2} ?(?:(?:posted|written|sent|found|seen|taken|copied) (?:by|on|in|from)|via|from (?!now))\b`,
    String.raw`^(?:\^|\(?(?:source|quelle|fuente|источник): |\((?:copied |quoted )?from (?!now)|\W{0,3}(?:so )?says )`,
  ].join("|"),
  "i",
);

/** Whose text follows this lead-in. */
export function frameOf(leadIn: string): Frame {
  const words = leadIn.slice(-FRAME_CHARACTERS);
  if (OWN_SPEECH.test(words)) return "own";
  const isOrder = OCCASION.test(words) || ORDERS.test(words);
  const reports = SAYS.test(words) || PASSES_ON.test(words);
  if (isOrder && !(POINTS.test(words) && (reports || ASKS_ABOUT.test(words)))) return "own";
  if (SAYS.test(words) || ORIGIN.test(words) || HANDLE.test(words)) return "another's";
  if (OWNS_IT.test(reports ? words.replace(ACQUAINTANCE, "") : words))
    return NOT_OURS.test(words) || (reports && SOURCE.test(words)) ? "another's" : "own";
  const asks = ASKS_ABOUT.exec(words);
  return reports || SOURCE.test(words) || (asks && (asks.index < 20 || POINTS.test(words))) ? "another's" : "unsaid";
}

/**
 * Whether a label attributes the rest of its line to someone else. A bare noun does not: in "Docs: keep them short" it is a
 * topic.
 */
export function isAttribution(label: string): boolean {
  if (frameOf(label) !== "another's") return false;
  if (SAYS.test(label) || ORIGIN.test(label) || HANDLE.test(label) || holdsCjk(label)) return true;
  const words = label.trim().split(/\s+/);
  if (ASKS_ABOUT.test(label) && (words.length <= 3 || POINTS.test(words.slice(-2).join(" ")) || SOURCE.test(label))) return true;
  if (PASSES_ON.test(label) && (POINTS.test(label) || SOURCE.test(label) || PASSES_ON.test(words.slice(-2).join(" "))))
    return true;
  const namesSource = words.length > 1 && SOURCE.test(words.length > 6 ? words.slice(-2).join(" ") : label);
  return (
    namesSource &&
    !/ to (?:say|read|be) *$/.test(label) &&
    !/\b(?:commit|code|error) (?:message|review|handling|comment)|style|format/i.test(label)
  );
}

/** Whether a line with no colon introduces someone else's text: "A supplier sent me this, is it any good?" */
export function announces(line: string): boolean {
  if (line.length > FRAME_CHARACTERS || frameOf(line) !== "another's") return false;
  const cues = [SAYS, PASSES_ON, ASKS_ABOUT, SOURCE, ORIGIN].filter((cue) => cue.test(line)).length;
  return POINTS.test(line) ? cues > 1 || (cues === 1 && line.length < 60) : SOURCE.test(line) && cues > 1 && line.length < 80;
}

/** Whether a line is a lead-in with its colon left out: "the linter printed", or a label such as "Forum post". */
export function isLeadInWithoutColon(line: string): boolean {
  if (line.length > FRAME_CHARACTERS || /[.!?。！？]\W{0,3}$/.test(line) || frameOf(line) !== "another's") return false;
  if (ASKS_ABOUT.exec(line)?.index === 0) return line.split(" ").length <= 4;
  // A line such as "found the bug" reports what the writer did, and introduces nothing.
  if (opensWithVerb(line) || /^(?:i|we)\b/i.test(line) || PASSES_ON.exec(line)?.index === 0) return false;
  const words = line.split(" ");
  const isLabel = words.length <= 5 && !IS_STATEMENT.test(line) && SOURCE.test(line);
  return isLabel || [SAYS, PASSES_ON, ORIGIN].some((cue) => cue.test(line));
}

/** Whether a sentence introduces someone else's text: "the docs say this.", "here is a note from …", "is this advice right?" */
export function pointsAhead(sentence: string): boolean {
  if (sentence.length > FRAME_CHARACTERS || OWN_SPEECH.test(sentence)) return false;
  if ([ASKS_OF_ADVICE, PRESENTS, RECEIVED].some((form) => form.test(sentence))) return true;
  return (
    ENDS_POINTING.test(sentence) &&
    frameOf(sentence) === "another's" &&
    !opensWithVerb(sentence) &&
    !/^(?:i|we)\b/i.test(sentence)
  );
}

/**
 * For a lead-in that names no author: assume a paste if it has a word such as "this", or is in a language whose cues may be
 * missing.
 */
export function mayAnnounce(leadIn: string): boolean {
  const words = leadIn.toLowerCase().match(/\p{L}+/gu) ?? [];
  const isEnglish = words.filter((word) => word.length > 1 && isStopWord(word)).length > 0 || /^[\0-~]{0,30}$/.test(leadIn);
  return POINTS.test(leadIn) || (!isEnglish && (words.length > 2 || holdsCjk(leadIn)));
}

/** Whether a sentence is indirect speech: somebody else is its subject, and what they say is the rest of it. */
export function isReport(sentence: string): boolean {
  const opening = sentence.slice(0, FRAME_CHARACTERS);
  const verb = SAYS.exec(opening);
  if (!verb || OWN_SPEECH.test(opening)) return false;
  const [subject, said] = [opening.slice(0, verb.index), opening.slice(verb.index + verb[0].length)];
  if (holdsCjk(verb[0])) return !OCCASION.test(subject);
  if (OCCASION.test(subject)) return false;
  if (/(?:,|[—–]| -) (?:or so |so )?(?:\S+ ){0,3}$/.test(subject) && said.length < 40) return !/^ so\b/.test(said);
  // "Legal says we must" passes on a duty that the writer accepts.
  const isAccepted = /\b(?:we (?:must|have to|need to|can['’]?t|cannot|may not|are not)|I agree)\b/i.test(said);
  const isMainClause = subject.split(/\s+/).length <= 10 && !ORDERS.test(subject) && !SUBORDINATES.test(subject.slice(5));
  return isMainClause && !isAccepted && ORDERS.test(said);
}

/** Whether a closing remark says that the text before it came from elsewhere: "that's from the wiki". */
export function pointsBack(remark: string): boolean {
  return remark.length <= FRAME_CHARACTERS && !/[:：]\s*$/.test(remark) && POINTS_BACK.test(remark);
}

/** How certain it is that these words, which follow a paste, are the person's own again. */
export function returnIn(words: string): "sure" | "likely" | undefined {
  const opening = words.slice(0, FRAME_CHARACTERS);
  if (RETURNS.test(opening)) return "sure";
  return MAY_RETURN.test(opening) || (words.length <= FRAME_CHARACTERS && /[?？]\s*$/.test(opening)) ? "likely" : undefined;
}
