const AUXILIARY = "(?:must|should|shall|can|could|will|would|does|did|is|are)";
/** `\b` knows only ASCII letters. */
const WORD_END = String.raw`(?![\p{L}'’])`;

/** How a question opens, in English, German, French, Spanish, Portuguese and Korean. */
const OPENINGS = [
  `(?:do|have|don['’]?t) (?:you|we|i|they)|do (?:all|any|our) \\S+ (?:always|never|need|have)|${AUXILIARY}(?:n['’]?t)? (?!not|never|always|only|be )\\S+`,
  `why|which|who|whose|how come|(?:how|what|where|when) (?:${AUXILIARY}|do)|(?:i(?:['’]m| am| was) )?wondering`,
  "warum|wieso|weshalb|welche[rsnm]?|wer|wann|(?:muss|müssen|darf|dürfen|sollen|sollten?)",
  "pourquoi|est-ce \\S+|quel(?:le)?s?|(?:faut|doit|doivent)-\\S+",
  "¿\\S*|por qu[eéê]|qué|cuál(?:es)?|cuándo|cómo|será que|acaso",
  "왜",
];

/** Markers that make a sentence a question, mostly in the middle or at the end. */
const MARKERS = [
  String.raw`[?？]["')\s]{0,3}$|, (?:right|correct|no|yeah)$|(?<!\bwhether\b.{0,200}) or not$| or ${AUXILIARY} (?:we|i|it|that|\S+ (?:ok|fine))`,
  "(?:[吗嗎呢]|(?<![什这這那怎多要])[么麼]|[对對是]吧|[^，]不)。?$|(?<!(?:检查|檢查|确认|確認|判断|验证|无论|不管).{0,20})(?:是否|[^，]还是|(\\p{Script=Han})[不没]\\1)|^(?:为什么|為什麼|为啥|怎么|怎麼|哪|难道|難道|谁)|是什[么麼]。?$",
  "(?:か|かな|かしら|っけ|の)。?$|^(?:なぜ|なんで|どうして)(?!なら)",
  "(?:니까|나요|가요|까요)$| 왜$",
];

const QUESTION = new RegExp(`^(?:${OPENINGS.join("|")})${WORD_END}|${MARKERS.join("|")}`, "iu");

/** Whether a sentence is a question. People often omit the question mark, so the wording is checked too. */
export function isQuestion(sentence: string): boolean {
  return QUESTION.test(sentence);
}
