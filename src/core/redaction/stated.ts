import { COPULA, PASSWORD } from "./cues.js";
import { WORD_CHARACTERS } from "./nearby.js";
import type { Rule } from "./rule.js";
import { isLiteral, namesSecret } from "./values.js";

const OPENING = String.raw`\\{0,7}["'\x60“„«「『‘]|\*\*`;
const CLOSING = String.raw`"'\x60”“»」』’*\\\n`;
/** The rest of the cue's word, and what the password is for: "for the staging box", "de la base", "for admin". */
const SUBJECT = String.raw`[a-zäöüıа-я]{0,4}(?: (?:for|of|on|to|für|zum?|de|du|pour|del|para|do|da|per|di|voor|för|til|от|для|к)(?: [\w\u00c0-\u04ff.@'-]{1,30}){1,4}?)?`;
const LINK = String.raw`\*{0,2}(?: ?${COPULA}(?: (?:now|still|just|simply|literally|always|set to|jetzt|ahora))?[ :：]{0,3}|['’]s | ?([:：])\*{0,2}[ \u3000]{0,8})`;

/** Words that describe a password instead of giving it: "the password is wrong". */
const PREDICATE =
  /(?:ed|ing|ly|[ai]ble|ive|al|[ae]nt|ous|ory|ary|less|ion|ness|crypt|imum|lich|oire|[aáo]ri[oa]|[ai]d[oa])$|^(?:in|un|mis|non)|^(?:correct|wrong|weak|strong|valid|secure|safe|blank|short|long|unique|random|right|same|there|here|fine|okay|ready|stale|public|private|plain|plaintext|cleartext|hidden|known|shown|given|taken|written|broken|stolen|chosen|forgotten|reset|sent|kept|lost|gone|simple|complex|below|above|elsewhere|temporary|dynamic|static|enough|what|that|this|none|text|varchar|number|boolean|bytes|str|hash|input|field|value|update|change|something|example|either|never|always|only|also|again|default)$/i;

/** Secrets made of plain words or digits, recognisable only from a statement such as "the password is …". */
export const STATED: Rule[] = [
  {
    kind: "password",
    pattern: new RegExp(
      `${PASSWORD}(?=(${SUBJECT}(?:${LINK}| (?=${OPENING})))(?:(?:${OPENING}) ?([^${CLOSING}]{4,120})|([${WORD_CHARACTERS}]{4,120})))`,
      "gi",
    ),
    secretIn({ 0: cue, 1: link = "", 2: colon, 3: quoted, 4: run = "", index, input }) {
      if (/(?:\[REDACTED:|[_.$])$/.test(input.slice(Math.max(0, index - 10), index)) || link === "") return false;
      const value = quoted?.trim() ?? run.replace(/[.,;:)!?]{1,4}$/, "");
      if (value.length < 4 || !isLiteral(value) || namesSecret(value) || /[()<>{}[\]=/|]|\.\p{L}|^-|^\p{Lu}+_/u.test(value))
        return false;
      const words = value.split(/[ -]/);
      if (words.length === 1 && describesPassword(value)) return false;
      if (/^\p{Ll}+\p{Lu}\p{Ll}+$|_/u.test(value)) return false;
      if (quoted !== undefined) {
        const isStated = link.trim() !== "" && (colon === undefined || colon === "：" || !/^pass|^pw/i.test(cue));
        return (words.length === 1 ? isStated : /phrase/i.test(cue) || (isStated && value === value.toLowerCase())) && value;
      }
      if (/^\d{4,}$/.test(value) && !/^(?:19|20)\d\d$/.test(value)) return value;
      if (words.length >= 3 && !words.some((word) => word.length < 3)) return value;
      const end = index + cue.length + link.length + value.length;
      const endsClause = /^(?:[.,;!]?(?:$|\s*\n|\\+n)|[.,;!] |[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef])/.test(
        input.slice(end, end + 4),
      );
      // `PREDICATE` covers only English. In other languages, a value counts if it is ASCII and the cue is in a non-Latin script.
      const standsOut = /^[ -~]+$/.test(value) && (/^pass ?word|^pw/i.test(cue) ? colon !== ":" : /[^\0-\u024f]/.test(cue));
      const isLabelled = colon !== undefined && /^\p{Ll}+$/u.test(value) && !/[,;]/.test(input[end] ?? "");
      const isAlone = endsClause || (input[end] === " " && /[^\0-\u024f]/.test(cue));
      return isAlone && words.length === 1 && value.length >= 6 && (standsOut || isLabelled) && value;
    },
  },
  {
    kind: "password",
    pattern:
      /(?:\b(?:PIN|Pin|pin(?= ?(?:code|number|is|[:=]))|PUK|CVV|[Pp]asscode|(?:door|alarm|safe|gate|unlock|access) code)\b|_PIN\b|ПИН|[Пп]ин-код|暗証番号)[^\d\n.]{0,32}?(?<![\w#@-])(\d{4,10})(?![\w-]|\.\d)/g,
    secretIn: ({ 0: whole, 1: digits = "" }) => !/^Pin \w+ to\b/.test(whole) && digits,
  },
  {
    // A wallet's seed, a passphrase of loose words, and an app password in groups of four.
    kind: "password",
    pattern:
      /(?:mnemonic|(?:seed|recovery|secret)[ _-]?(?:phrase|words)|助记词)[^\n]{0,40}?(?:[:：=]|\bis)\W{1,8}((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b|pass ?phrase(?: for(?: [\w-]{1,20}){1,4})?(?: is:?|:) ((?:[a-z]{3,12} ){3,9}[a-z]{3,12})(?![^.,\n\\])|pass(?:word|wort)?\b[^\n]{0,32}?\W((?:[a-z]{4} ){3}[a-z]{4})(?![^.,\n\\"' ]| [a-z])/gi,
    secretIn({ 1: seed, 2: phrase, 3: groups }) {
      const words = seed ?? phrase ?? groups ?? "";
      const own = words.split(/ ?\b(?:the|and|for|not|with|from|are|you|is)\b/, 1)[0] ?? "";
      if (seed) return own.split(" ").length >= 12 && own;
      return own === words && !/\b(?:that|when|this|will|must|only|\w+[^e]ed|\w+ly)\b/.test(words) && words;
    },
  },
  {
    // Four words or more with hyphens between, as password managers make them, later in a sentence about a password.
    kind: "password",
    pattern: /pass(?:word|phrase|wort)\b[^.\n]{0,80}?(?:\bis|\bto|:) ((?:[a-z]{3,9}-){3,7}[a-z]{3,9})(?![\w/-]|\.\w)/gi,
    secretIn: ([, words = ""]) => !namesSecret(words) && !/\b(?:the|and|for|not|with|your)\b/.test(words) && words,
  },
  {
    kind: "secret",
    pattern:
      /(?:(?:backup|recovery) (?:codes?|key)|(?:licen[cs]e|product|activation|serial)[ _-]?(?:key|code|number))[^\n\d]{0,40}?[\s"'\x60:=*]((?:(?:[A-Z\d]{4,8}(?:-[A-Z\d]{4,8}){1,7}|\d{8,10})\b[,\s]{0,4}){1,16})/gi,
    secretIn: ([, codes = ""]) => /\d/.test(codes) && codes.replace(/[,\s]+$/, ""),
  },
];

export function describesPassword(word: string): boolean {
  return PREDICATE.test(word);
}
