import type { DurableKind } from "../../core/record.js";

/** One language's patterns for a constraint, a decision and a preference. */
interface Language extends Partial<Record<DurableKind, RegExp>> {
  /** Words that disqualify a match: a doubt, a time limit, or a reference to something outside the sentence. */
  disqualifier: RegExp;
}

/**
 * Matches whole words in any alphabet, since `\b` knows only ASCII. Give it lower-case text: the `i` flag would make `\p{L}` slow
 * to compile.
 */
const wordsOf = (source: string): RegExp => new RegExp(`(?<![\\p{L}'’])(?:${source})(?!\\p{L})`, "u");

const LANGUAGES: Language[] = [
  {
    decision: /(?:我们|我們|团队)(?:已经)?(?:决定|決定)|从现在起|从今以后/,
    preference: /我(?:更)?(?:喜欢|偏好|习惯)用|(?:^|[，,])(?:以后|以後|今后)(?!再|可能|可以)|一律|统一(?:使)?用/,
    constraint:
      /永远不要|永遠不要|绝对?不(?:要|能)|千万(?:不要|别)|禁止|严禁|不允许|(?:都|始终|总是|每次都?)(?:必须|要)|始终使用|^[^我，]{2,20}必须/,
    disqualifier: /也许|可能|暂时|这次|這次|今天|先别|先不|^(?:这|那|它)(?!个项目|个仓库)/,
  },
  {
    decision: /(?:こと|方針|方式)に(?:しました|決め|決まり|なりました)|[にと]決(?:めました|まりました|定しました)|方針です/,
    preference: /(?:今後|これから|以後)は?.*(?:ください|下さい|ほしい|します|こと|[てで])[。！]?$|好みです/,
    constraint:
      /(?:必ず|常に|絶対に?|毎回|いつも|決して).*(?:ください|下さい|こと|ないで|して|使って)[。！]?$|禁止(?:です|します)?[。！]?$|てはいけ(?:ない|ません)/,
    disqualifier:
      /かも|今回|今日|一旦|いったん|とりあえず|今は|以下|上記|(?:これ(?!から)|それ|その|あの|この(?!プロジェクト|リポジトリ))/,
  },
  {
    decision: /기로 (?:했|결정)/,
    preference: /앞으로.*(?:세요|줘|합니다|것)[.!]?$|선호(?:합니다|해요)/,
    constraint: /(?:절대|항상|반드시).*(?:세요|줘|안 ?됩니다|안 ?돼요?|해야 합니다|것|마)[.!]?$|금지(?:입니다)?[.!]?$/,
    disqualifier: /이번|오늘|일단|아마|그거|이거/,
  },
  {
    decision: wordsOf("wir haben (?:uns .{1,80} entschieden|(?:uns )?entschieden|beschlossen)|ab (?:jetzt|sofort)|von nun an"),
    preference: wordsOf("ich bevorzuge"),
    constraint: wordsOf(
      "^(?:bitte )?(?:niemals|nie|immer(?! noch| wieder| wenn)) .{2,120}en(?=[.!,]|$)|^(?:bitte )?(?:verwende|benutze|nutze|schreibe?|mache?) (?:bitte )?(?:immer|nie|niemals)|(?:muss|müssen) immer|(?:darf|dürfen) .{0,60}(?:nie|niemals|nicht)",
    ),
    disqualifier: wordsOf("vielleicht|heute|diesmal|vorerst|erstmal|^(?:das|es|dies) (?:muss|darf)"),
  },
  {
    decision: wordsOf(
      "(?:hemos decidido|decidimos)|a partir de (?:ahora|agora)|de ahora en adelante|de agora em diante|daqui (?:pra|para) frente",
    ),
    preference: wordsOf("^(?:yo |eu )?(?:prefiero|prefiro)"),
    constraint: wordsOf(
      "^(?:por favor,? )?(?:nunca|jamás) \\p{L}+(?:[ae]s|e|ça)|^(?:siempre|sempre) (?:usa|use|utiliza|utilize|haz|faça|ejecuta|execute|escribe|escreva)|^(?:usa|use|utiliza|utilize) (?:siempre|sempre)|(?:deben?|devem?|tienen? que|tem que) .{0,40}(?:siempre|sempre|nunca)|(?:siempre|sempre|nunca) (?:deben?|devem?)",
    ),
    disqualifier: wordsOf("quizás?|tal vez|talvez|hoy|hoje|por ahora|por enquanto|[d]?esta vez|eso|esto|isso|isto"),
  },
  {
    decision: wordsOf("(?:nous avons|on a) décidé|désormais|dorénavant|à partir de maintenant"),
    preference: wordsOf("^je préfère"),
    constraint: wordsOf(
      "^(?:ne jamais|toujours \\p{L}+(?:er|ir|re))|^(?:ne |n['’])\\p{L}+ jamais|^\\p{L}+ez? toujours|(?:doit|doivent|faut) (?:toujours|jamais)|doivent être",
    ),
    disqualifier: wordsOf("peut-être|aujourd['’]hui|pour l['’]instant|cette fois|ça|cela"),
  },
];

/** The kind of record that a sentence in Chinese, Japanese, Korean, German, Spanish, Portuguese or French plainly states. */
export function kindInOtherLanguage(sentence: string): DurableKind | undefined {
  const lower = sentence.toLowerCase();
  for (const language of LANGUAGES) {
    const kind = (["decision", "constraint", "preference"] as const).find((one) => language[one]?.test(lower));
    if (kind) return language.disqualifier.test(lower) ? undefined : kind;
  }
  return undefined;
}
