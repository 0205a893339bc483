/** Cue words that signal a nearby credential, as sources for case-insensitive regexes. Most are stems, to allow for endings. */

const any = (...lists: string[]): string => `(?:${lists.join("|")})`;
const LETTER = String.raw`[a-z\u00c0-\u024f\u0400-\u04ff]`;
/**
 * Matches whole words. The lookbehind comes last, because a leading one stops the regex engine from skipping ahead to the word.
 */
const whole = (words: string): string => `(?:${words})(?!${LETTER})(?<=(?<!${LETTER})(?:${words}))`;

export const PASSWORD = any(
  "pass[ -]?(?:word|phrase|code)|pas{1,3}w(?:[or]{1,3})?[dt]|kennw[oö]rt|wachtwoord|mots? de passe|contrase[ñn]a|contrasenya|palavra[ -]passe",
  "l[öo]senord|adgangskode|kodeord|passord|lykilor|salasan|has[łl][oae]m?|hesl[oae]m?|jelsz[oóa]|lozink|gesl[oa]|slaptažod|parool",
  "[şs]ifre|kata (?:sandi|laluan)|m[ậa]t kh[ẩa]u|nenosiri|парол|лозинк|κωδικ|συνθηματικ|גיסמ|סיסמ|كلمة (?:ال)?(?:مرور|سر)|رمز|گذرواژه|پاس ?ورڈ",
  "पासवर्ड|পাসওয়ার্ড|கடவுச்சொல்|రహస్యపదం|รหัส|密[码碼]|口令|パスワード|パス(?=[はが:：])|パスフレーズ|暗証番号|비밀 ?번호|비번|암호|패스워드",
  whole(
    "p/w|pw|pwd|pswd|psw|psk|mdp|senhas?|clave|ww|parol[aăe](?:s[ıi]|[mn](?:[ıi]z)?)?|sandi(?:nya)?|(?:require|store|key|root|bind|db)p(?:ass|wd?)",
  ),
);

/** Short forms that are also everyday words. */
export const PASS = whole("pass|pin|puk|secret|mk|пасс|пин|code d'accès");

export const KEY = any(
  "token|secret|credential|api[ _-]?key|licen[cs]e|bearer|hmac|webhook|schl[üu]ssel|geheim|sleutel|nyckel|n[øo]kkel|nøgle|klucz|kl[íi]č",
  "anahtar|kunci|kh[oó][aá]|jeton|segredo|segreto|chiave|ключ|токен|секрет|κλειδ|מפתח|مفتاح|کلید|कुंजी|टोकन|คีย์|โทเค็น",
  "[密秘][钥鑰]|金鑰|令牌|凭[证据]|キー|トークン|シークレット|鍵|키|토큰|시크릿",
  whole("keys?|auth|cl[ée]f?s?|chave|llave|clave|avain|kulcs|cheia?|ak|sk|pat"),
);

export const LOGIN = any(
  "log(?:ged|ging)?[ -]?[io]n|sign(?:ed)?[ -]?in|credential|creden[cz]ia|creds|authenticat|user ?name|wi-?fi|wlan|ssid|unlock",
  "zugang|anmeld|einlogg|benutzer|identifiant|utilisateur|connect(?:e|(?=\\())|usu[aá]rio|acces+o|utente|gebruiker|inlog|u[żz]ytkownik|kullan[ıi]c",
  "логин|пользовател|доступ|уч[её]тк|[账帐帳][号號户戶]|用[户戶]名|登[录錄入陆]|ログイン|アカウント|ユーザー|계정|아이디|로그인|tài khoản",
  whole("admin|administrator|root|user|account|auth|sa|sudo|ssh|rdp|vpn|ftp|smtp|imap|konto|compte|cuenta|conta"),
);

/** Words that imply a password without naming one. */
export const LOCKED = any(
  "encrypted|decrypt|protected|lock|sudo|prompts|asks for|verschlüsselt|chiffré|cifrado|зашифров|加密|解压",
);

/** What joins a name to its value in a sentence: "is", "set to", and their like. */
export const COPULA = any(
  "is|are|was|be|to|as|ist|lautet|war|auf|est|sont|c'est|es|son|era|é|è|é a|är|er|on|jest|je|este|adalah|là|είναι|это|будет|هي|هو|היא",
  "是|为|為|改成|は|が|는|은|คือ",
);
