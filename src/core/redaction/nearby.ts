import { COPULA, KEY, LOCKED, LOGIN, PASS, PASSWORD } from "./cues.js";
import type { Rule } from "./rule.js";
import { type Shape, shapeOf } from "./shapes.js";

/** The characters of a password. Scripts written without spaces are left out, so that a character of theirs ends the password. */
export const WORD_CHARACTERS = String.raw`!#-&(-[\]-_a-~\u00a1-\u00aa\u00c0-\u024f\u0370-\u04ff€`;

const BEFORE = 160;
const AFTER = 48;
const LONGEST = 600;

/** A cheap prefilter, since most words that the pattern matches are numbers, dates or bold text. */
const MAY_HOLD_VALUE = /^(?=.*[A-Za-z\u00c0-\u04ff]).*(?:[\d!#$%^&@]|\w\*\w)/;

const cue = (source: string): RegExp => new RegExp(source, "gi");
const CUES = { password: cue(PASSWORD), pass: cue(PASS), key: cue(KEY), login: cue(LOGIN), locked: cue(LOCKED) };
/** A cheap prefilter for `CUES`. It ignores word boundaries, since a cue may be inside a camelCase name. */
const ANY_CUE = new RegExp([PASSWORD, PASS, KEY, LOGIN, LOCKED, "key|pass|pw|pin|auth|\\\\n"].join("|"), "i");
type Cue = keyof typeof CUES;

/** How many words may stand between a cue and a value of each shape: when the cue comes first, and when it follows. */
const REACH: Record<Exclude<Shape, "unmistakable">, Partial<Record<Cue, [before: number, after: number]>>> = {
  strong: { password: [16, 6], pass: [6, 2], key: [8, 4], login: [8, -1] },
  hash: { password: [6, 3], key: [7, 3] },
  weak: { password: [7, 5], pass: [1, -1] },
};

/** A label that marks the next word as an id, a location or a name, and so not a secret. */
const LABEL =
  /(?:(?:\b|_)(?:u?u?id|guid|commit|sha\d*|md5|rev|hash|digest|checksum|fingerprint|thumbprint|etag|nonce|branch|tag|version|v|host|server|port|pod|ticket|issue|pr|file|table|column|bucket|region|model|run|job|build|session|request|trace|order|user(?:name)?|account|address|kid|sub|ray|arn|name|(?:public|pub|publishable|site|cache|idempotency|primary|partition|sort|object|rsa|gpg|pgp)[ -]?_?key|(?:page|next|continuation|sync) ?_?token|cursor|ssh-\w+))s?(?: is)?\W{0,6}$/i;
const TYPED = /\b(?:use|type|enter|try|it's|(?<=(?:locked|protected|encrypted) )with) \W{0,2}$/i;
/** A user name that leads up to a password: "as deploy, with …" or "u: deploy p: …". */
const AS_USER = /\bas [\w.@-]{2,40},? (?:using|with) \W{0,2}$|\bu(?:ser)?: ?\S{2,40}[\s,/]{1,4}p: ?$/i;
/** "Password is …" in any language. Some words for "is" look like English prepositions, so this is tested before `PLACE`. */
const STATES = new RegExp(`${PASSWORD}\\S{0,4} (?:${COPULA}|from) \\W{0,2}$`, "i");
/** `key` as a field name, as in `"key": …`, which in most data is not a secret. */
const FIELD = /(?<![\w -])['"]?keys?['"]?\s*[:=]|['"]keys?['"]\s*[:=]/;
const PLACE = /\b(?:in|on|at|from|of|for|by|into|via|see|de|du|del|do|da|für|von|auf|sur|pour|para|для|на|в|и) \W{0,2}$/i;
const ID =
  /^(?:\w*toolu|call|msg|req|resp|chatcmpl|pk|cus|pi|sub|price|prod|acct|evt|user|org|rec|proj|sha\d+|i|ami|vpc|sg|subnet)[_-]/;
/** A user's name and what separates it from a password, at the end of a text. */
const USER = /[\p{L}\d][\x60'"*]{0,2}(?: \/ |\/|:|%|['"], ?['"])[\x60'"*]{0,2}$/u;

/** A word with a digit or a symbol in it, judged by its shape and by the words near it. */
export const NEARBY: Rule = {
  kind: "password",
  // The search is for the digit or symbol, which most words lack, and only then looks back for the word's start.
  pattern: new RegExp(String.raw`[\d!#$%^&*@](?<=([${WORD_CHARACTERS}]{0,${LONGEST}}).)[${WORD_CHARACTERS}]*`, "g"),
  spansIn({ 0: rest, 1: start = "", index, input }) {
    if (start.length + rest.length < 6 || !MAY_HOLD_VALUE.test(start + rest) || rest.length > LONGEST || start.length === LONGEST)
      return [];
    const escaped = input[index - start.length - 1] === "\\" && /^[nrt]/.test(start);
    const word = (start + rest).slice(escaped ? 1 : 0);
    if (/:\/\/|REDACTED:/.test(word)) return [];
    return valuesIn(word).flatMap(([offset, value]) => {
      const from = index + rest.length - word.length + offset;
      const shape = shapeOf(value);
      return shape && isAnnounced(shape, value, input, from) ? [[from, from + value.length]] : [];
    });
  },
};

/** The candidate values in a word, with their offsets. A leading name, as in `user:VALUE`, and punctuation are stripped. */
function valuesIn(word: string): [number, string][] {
  if (/^(?:~|\.{0,2})\/|\/[a-z._-]{2,}\/.*\//.test(word)) return [];
  return [...word.matchAll(/(?:[^,;|<>]|[,;|<>](?![\w-]+=|\/?[a-z]+>|$)(?<![a-z]{3}>))+/gi)].map(({ 0: part, index }) => {
    const opening =
      /^(?:[(<[{]|\*\*|__|[A-Za-z_-][\w.@-]{0,60}\*{0,2}(?:[:=]\*{0,2}(?=[^=]{6})|\/(?=[^/]{6,19}$)))*/.exec(part)?.[0] ?? "";
    const value = part.slice(opening.length).replace(/(?:[.,;:)\]}>?]|\*\*|__){1,6}$/, "");
    return [index + opening.length, value];
  });
}

function isAnnounced(shape: Shape, value: string, text: string, start: number): boolean {
  if (shape === "unmistakable") return true;
  const end = start + value.length;
  if (shape !== "hash" && /p: ?$/i.test(text.slice(start - 3, start)) && AS_USER.test(text.slice(Math.max(0, start - 60), start)))
    return true;
  if (!ANY_CUE.test(text.slice(Math.max(0, start - BEFORE), end + AFTER))) return false;
  const before = plain(text.slice(Math.max(0, start - BEFORE), start));
  const sentence = lastSentence(before);
  if (ID.test(value) || LABEL.test(sentence.slice(-40).replace(/([a-z])([A-Z])/g, "$1_$2"))) return false;
  const isShort = shape === "weak" || value.length < 16;
  const isPaired =
    (shape === "hash" ? /[g-z]/i.test(value) : shape === "strong" || !value.includes("#")) &&
    USER.test(before.slice(-12)) &&
    !/\w:\w+:$/.test(before) &&
    (/[ '"\x60*]$/.test(before) || !/[_-]/.test(value));
  if (isPaired && wordsFrom(CUES.login, sentence, "last") <= 5) return true;
  if (TYPED.test(before.slice(-16)) && wordsFrom(CUES.locked, before, "last") <= 8) return true;
  if (shape !== "hash" && AS_USER.test(before.slice(-60)) && wordsFrom(CUES.login, sentence, "last") <= 6) return true;
  if (shape !== "hash" && STATES.test(before.slice(-40))) return true;
  // A sentence about a password that ends in a colon introduces the value, so the cue may be further away than usual.
  if (shape === "weak" && /\p{L} \p{L}+: $/u.test(before.slice(-24)) && wordsFrom(CUES.password, sentence, "last") <= 14)
    return true;
  if ((shape === "hash" || isShort) && PLACE.test(before.slice(-10)) && !/[!#$%^&*@]/.test(value)) return false;

  const hasSymbol = /[!#$%^&*@]/.test(value);
  const after = plain(text.slice(end, end + AFTER)).split(/[.?。;,\n\t/]|! [A-Z]/, 1)[0] ?? "";
  return Object.entries(REACH[shape]).some(([name, [back, forth]]) => {
    // Issued keys are long, so a short value counts only if it has a symbol. Map keys and cache keys are not secrets.
    if (name === "key" && (isShort ? !hasSymbol : (shape === "hash" && FIELD.test(sentence)) || /cache/i.test(sentence)))
      return false;
    const lead = shape === "strong" && (hasSymbol || name === "password") ? before : sentence;
    const pattern = CUES[name as Cue];
    return wordsFrom(pattern, lead, "last") <= back || wordsFrom(pattern, after, "first") <= forth;
  });
}

/** Prepares text for the cue search: undoes escapes, splits camelCase, and removes marks such as `[REDACTED:password]`. */
function plain(text: string): string {
  return text
    .replace(/\\+n/g, "\n")
    .replace(/\\+[rt]?/g, "")
    .replace(/\bPASS\b(?<![\w-]PASS)(?![=_])/g, "")
    .replace(/\[REDACTED:\w+\]/g, "x")
    .replace(/(?<=[a-z])(?=Key|Pass|Pw|Pin|Auth)/g, " ");
}

/**
 * The last sentence or line of a text. A line that ends in a colon or a question mark is joined to the next, and so is a name
 * whose `value` field is on the next line.
 */
function lastSentence(text: string): string {
  const joined = text.replace(
    /(?<=(?:^|\n)\W{0,4}pass(?:word|wort|phrase)\W{0,2})\n$|[:：=>|(,-]\s*\n[\s\x60]*$|[?？]\s*\n\s*(?:\S{1,20}[:：] ?)?$|\n\W*(?=(?:value|default|string)\W*$)/i,
    " ",
  );
  return joined.split(/[.!?;](?:\s|$)(?<!\?\s)|[。\n]/).at(-1) ?? "";
}

/** The number of words from the last cue to the end of the text, or from the start of the text to the first cue. */
function wordsFrom(pattern: RegExp, text: string, which: "first" | "last"): number {
  pattern.lastIndex = 0;
  let found = pattern.exec(text);
  for (let next = found; next && which === "last"; next = pattern.exec(text)) found = next;
  if (!found) return Infinity;
  const between = which === "last" ? text.slice(found.index + found[0].length) : text.slice(0, found.index);
  return between.match(/[\u0e00-\u0e7f]{1,6}|[\u3040-\u9fff]{1,3}|[\p{L}\d][\p{L}\p{M}\d_.@'-]*/gu)?.length ?? 0;
}
