/**
 * Cue words with which people attribute text to somebody else, claim it as their own, or resume after a paste. Each set is a
 * class of words (verbs of saying, names for documents, demonstratives), in English and then in other widely used languages.
 */

const EDGE = String.raw`[\p{L}\p{N}_]`;

/**
 * Builds a regex from space-separated patterns, in which `_` is a space. `words` match as whole words; `unspaced` match anywhere,
 * for scripts without word boundaries.
 */
function anyOf(words: string, unspaced = "", anchor = ""): RegExp {
  const listed = (text: string): string => text.trim().split(/\s+/).join("|").replaceAll("_", " ").replaceAll("'", "['’]?");
  return new RegExp(`${anchor}(?:(?<!${EDGE})(?:${listed(words)})(?!${EDGE})${unspaced && `|${listed(unspaced)}`})`, "iu");
}

const OPENING = String.raw`^[\s(*_—–-]{0,6}`;

/** Verbs that report speech whatever follows them. */
export const SAYS = anyOf(
  `says said wrote writes claims claimed suggests suggested recommends recommended insists insisted advises advised argues argued
  thinks reckons believes preach(?:es|ed)? commented replied responded posted tweeted told_(?:me|us) tells_(?:me|us|you) (?:is|are|was|were|keeps?)_(?:saying|telling_\\w+)
  (?:docs|they|people|reviewers|guidelines|comments|logs|instructions|others)_(?:say|claim|suggest|recommend) according_to
  sagt sagte schreibt schrieb meint meinte behauptet empfiehlt laut dit écrit affirme recommande selon d'après
  dicen? dijo escribió escribe comentó recomienda según dizem diz disse escreveu comentou recomenda scrive scritto detto
  zegt schreef schrijft pisze napisała? mówi skriver skrev säger
  пиш[еу]т написал[аи]? говор[ия]т сказал[аи]? советует согласно`,
  "写道 寫道 他们说 有人说 说[：:，“「] 說[：:，“「] 声称 と言って と書 って言って によると 曰く 라고 따르면",
);

/** Verbs that introduce someone else's text, but only if a colon, a quotation or a block follows. */
export const PASSES_ON = anyOf(
  `sent sends left shared forwarded mailed emailed messaged filed reported reports answered asked asks mentioned mentions noted
  states stated reads warns warned printed prints returned returns shows showed complains complained responds replies proposed
  proposes contains outputs spits? spat dumped pops?_up popped_up goes_like go_like gives$ gave_(?:me|us) came_(?:in|back|across) (?:got|getting|found|saw|seeing|received|spotted|stumbled_\\w+)
  copied copying pasted pasting quoting quote forwarding fwd? verbatim
  geschrieben geschickt gesagt gefunden bekommen erhalten kopiert steht envoyé reçu trouvé copié laissé
  envió enviaron mandó recibí encontré dejó enviou mandou recebi achei encontrei deixou mandato inviato ricevuto trovato
  gevonden stuurde gekregen przysłał znalazłem прислал[аи]? наш[её]л нашла получил[аи]? оставил[аи]?`,
  "发来 發來 发给我 收到 看到 找到 留言 转发 摘自 来自 來自 届 送られ 送って 見つけ もらった 来ました 引用 보낸 보내 받은 받았 남긴 찾은 발견",
);

/** Nouns for third-party texts and for their authors. */
export const SOURCE = anyOf(
  `e-?mail mail letter newsletter message dm post tweet thread comment reply response answer review feedback ticket issue report
  page webpage website site article blog readme docs documentation manual tutorial guide wiki changelog excerpt snippet passage
  text paragraph transcript chat logs? output error warning trace traceback diff patch banner advert spam pop-?up pdf slides? memo this_tip a_note alert recommendation survey author forum description advice
  slack discord reddit stack_?overflow hacker_news chatgpt bot stranger someone somebody vendor supplier customer reviewer
  contributor their his her
  nachricht kommentar seite webseite artikel ausgabe fehlermeldung courriel commentaire sortie erreur correo mensaje comentario
  página artículo salida mensagem comentário artigo saída messaggio commento pagina articolo bericht
  письм[оа] сообщени[ея] комментари[йя] стать[яи] страниц[аы] ошибка вывод`,
  "邮件 郵件 评论 評論 网页 文章 日志 报错 输出 メール コメント 記事 ページ ログ エラー 出力 메일 댓글 게시글 페이지 로그 오류",
);

/** Requests that people make about a text that they did not write. */
export const ASKS_ABOUT = anyOf(
  `summari[sz]e summary_of translate explain proofread paraphrase rephrase rewrite classify critique fact-?check tl;?dr
  what_do_you_(?:think|make) thoughts what_does_(?:this|that|it) is_(?:this|that|it) are_(?:these|they) does_(?:this|that)
  (?:look|looking)_at read_th\\w+ check_(?:out_)?th\\w+ review_th\\w+ (?:reply|respond)_to fyi
  fasse? übersetze? erkläre? résume traduis explique resume resuma traduce traduza explica riassumi traduci переведи перескажи объясни`,
  "总结 總結 翻译 翻譯 解释 怎么看 要約 翻訳 訳して どう思 요약 번역",
);

export const POINTS = anyOf(
  `this these that here here's below following above dies\\w{0,2} das hier folgende\\w? ceci cela ça ce cet cette voici suivante?
  esto est[ae] aquí siguiente isto isso ess[ae] aqui segue seguinte quest[oa] ecco dit deze это этот эту вот`,
  "这 這 以下 下面 これ この こんな 次の 이거 이것 다음 아래",
);

/** Words that present what follows as the writer's own rule or decision. */
export const OWNS_IT = anyOf(
  `rules? conventions? guidelines? standards? polic(?:y|ies) preferences? constraints? requirements? decisions? principles? motto
  remember reminder note important keep_in_mind from_now_on going_forward in_(?:the_)?future for_you
  (?:i|we)(?:'ve|_have)?_(?:want|need|prefer|decided|agreed|expect|like|mean) (?:i|we)'d_(?:like|prefer) follow_th\\w+ do_th\\w+ my
  regeln? wichtig merke? hinweis ab_(?:jetzt|sofort) règles? retiens désormais consignes? reglas? normas? recuerda importante nota
  a_partir_de regras? lembre regol[ae] ricorda regels? onthoud zasad[ya] правил[оа] запомни важно отныне`,
  "规则 規則 规范 约定 记住 記住 注意 以后 要求 ルール 規約 方針 覚えて 今後 규칙 기억 앞으로",
);

/** Words that make a clause a standing instruction. */
export const ORDERS = anyOf(
  `always never must don't do_not should shall avoid stop from_now_on make_sure only_use
  immer nie niemals muss toujours jamais siempre nunca sempre mai altijd nooit zawsze nigdy alltid aldrig всегда никогда`,
  "总是 始终 永远 必须 不要 禁止 一律 必ず 常に 絶対 ないで 항상 절대 반드시",
);

/** The writer quoting themselves, as in "I said", which must not be taken for someone else's speech. */
export const OWN_SPEECH = anyOf(
  `(?:i|we)(?:'ve|_have|_had|_already|_just|_keep|_also){0,2}_(?:said|say|wrote|told|asked|mentioned|noted|stated|suggested|saying|telling)
  (?:as|like)_(?:said|mentioned|noted|stated) (?:that|having|being)_said wie_gesagt ich_(?:sagte|habe_gesagt) j'ai_dit я_(?:уже_)?(?:сказал|написал)а?`,
  "我说 我說",
);

/** The start of a clause that gives the condition or topic of what follows: "When you write docs, …". */
export const OCCASION = anyOf(
  `when whenever if unless until before after while for about regarding re every each any all wenn falls für quand si pour cuando para quando se если когда для`,
  "如果 当 关于",
  OPENING,
);

export const SUBORDINATES = anyOf(
  `when whenever if unless until what whatever which who that because since as wenn quand cuando если`,
);

/** Openings that show that the person has resumed after a paste, to comment on it or to give the agent a task. */
export const RETURNS = anyOf(
  `(?:that|this|it|they|he|she|which)(?:'s|'re|_is|_are|_was|_seems|_sounds|_looks)_(?:\\w+_){0,2}(?:wrong|nonsense|rubbish|bad|terrible|false|outdated|spam|silly|right|true|correct|not_(?:how|what|our|for))
  (?:ignore|disregard|forget)_(?:that|this|it|them|him|her|their|the_above) (?:don't|do_not)_(?:follow|listen|do_th\\w+|do_what)
  (?:i|we)_(?:dis)?agree i_don't_(?:agree|think|buy|want) (?:my|our)_(?:own_)?(?:rule|take|view|answer|policy) anyway nonsense nope
  what_do_you_(?:think|make) thoughts any_ideas? (?:is|does)_(?:this|that|it) (?:please_|just_)?(?:summari[sz]e|translate) end_of_\\w+
  das_(?:ist|stimmt)_(?:falsch|nicht|unsinn|quatsch) ignorier\\w* was_(?:meinst|hältst) c'est_faux qu'en_penses (?:eso|esto)_(?:es_falso|está_mal) ignora\\w* qué_opinas
  isso_está_errado это_(?:не_?верно|неправильно|ерунда) игнорируй`,
  "这是错 这不对 别理 忽略 你怎么看 これは間違 それは間違 無視して どう思",
  OPENING,
);

/** Weaker signs that the person has resumed, since pasted text has them too. They count only at the very end of a turn. */
export const MAY_RETURN = anyOf(
  `that that's but however so ok okay no hmm+ well also now btw unrelated separately instead i i'm i'd i've my let's
  (?:can|could|would|will|do)_you (?:can|should|do|shall)_(?:we|i) why how what (?:please_)?(?:fix|check|investigate|verify|tell|draft|explain|help|reply)
  (?:for|in)_(?:us|our|this_(?:repo|project|codebase)) here we_(?:don't|do_not)
  aber ich bei_uns kannst mais je chez_nous peux pero yo puedes mas eu pode ma io но я у_нас`,
  "但 我 请 帮我 不过 でも しかし うちは 私 하지만 우리",
  OPENING,
);

export const GREETS = anyOf(
  `hi hello hey dear greetings good_(?:morning|afternoon) hallo liebe[rs]? sehr_geehrte[rs]? bonjour chère? hola estimad[oa]s? olá prezad[oa]s? ciao gentile здравствуйте уважаем\\p{L}+`,
  "您好 尊敬的 お世話になって 안녕하세요",
  OPENING,
);

export const SIGNS_OFF = anyOf(
  `(?:(?:best|kind|warm)_)?regards best(?:_wishes)? sincerely cheers (?:many_)?thanks thank_you yours sent_from_my
  (?:viele|beste|mit_freundlichen)_grüßen? cordialement saludos atentamente atenciosamente cordiali_saluti с_уважением`,
  "此致 敬具 よろしくお願い 감사합니다",
  OPENING,
);
