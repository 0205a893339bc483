import { ASSIGNMENT } from "./assignments.js";
import { type Rule, startingWord } from "./rule.js";
import { isLiteral, isRandom, looksSecret } from "./values.js";

const QUOTE = String.raw`(?:\\{0,7}["'\x60])?`;
const RUN = String.raw`([^\s"'\x60\\]{4,512})`;
const TAKES_PASSWORD = /(?:mysql|mariadb|sshpass|login|redis-cli|sqlcmd|mongo)[^\n|;&]*$/;
const NAMED =
  "password|passphrase|passcode|passwd|pw|api[ _-]?key|(?:access|secret|license|private) key|token|secret|credentials|creds";

/** Secrets that can be recognised only by the text around them. */
export const CONTEXTS: Rule[] = [
  {
    kind: "password",
    pattern: /:\/\/[^\s:/@"']{0,128}:([^\s/"\\]{1,256})@(?=[\w[])/g,
    secretIn: ([, value = ""]) => isLiteral(value) && !/^(?:pass(?:word|wd)?|pwd?)$/i.test(value) && value,
  },
  {
    // A URL's password that contains a slash. The lookahead rules out a port followed by a path.
    kind: "password",
    pattern: /:\/\/[\w.-]{1,64}:(?!\d{1,5}\/|[$<{[])([^\s"'\\@]{6,100})@(?=[\w[])/g,
    secretIn: ([, value = ""]) => looksSecret(value) && value,
  },
  {
    kind: "token",
    pattern:
      /:\/\/([\w-]{20,256})@|(?:hooks\.slack\.com|discord(?:app)?\.com\/api\/webhooks|webhook\.office\.com)\/([\w/@-]{20,400})/g,
    secretIn: ([, user, path = ""]) => (user ? isRandom(user) && user : path.includes("/") && path),
  },
  {
    kind: "token",
    pattern: new RegExp(
      String.raw`(?:Bearer|Authorization${QUOTE}[:=] {0,4}${QUOTE}(?:[A-Za-z-]{3,12} )?) {0,4}([\w.~+/=:|-]{12,8000})`,
      "gi",
    ),
    secretIn: ([, value = ""]) => looksSecret(value) && value,
  },
  {
    kind: "secret",
    pattern: /Cookie\\{0,7}"?: ?\\{0,7}"?(\S[^\n"'\\]{0,8000})/gi,
    secretIn: ([, cookies = ""]) => {
      const pairs = /^[\w.-]{1,64}=[^\s;]*(?:; ?[\w.-]{1,64}=[^\s;]*)*/.exec(cookies)?.[0] ?? "";
      return pairs.split(/[=;]/).some(isRandom) && pairs;
    },
  },
  {
    // A generated password may contain punctuation at which the other rules would end the value.
    kind: "password",
    pattern:
      /(?:pass(?:word|wd|wort)?|pwd|secret)["'*]{0,3}(?: is:?| ?[:=：]\*{0,2}) {0,4}(["'\x60]?)(\S{8,64}?)\1[.,;]?(?=\s|\\+n|$)/gi,
    secretIn({ 1: quote = "", 2: value = "" }) {
      const isMixed = [/[a-z]/, /[A-Z]/, /\d/, /\w\W*[()[\]{}<>;,&"'\\]\W*\w/].every((kind) => kind.test(value));
      const goesOn =
        /[;,&][A-Za-z_ -]{2,}[=:]|["'][,:]|\\[n"]|<\/|^["']|^[a-z]{3}[\w.]*[(<[]/.test(value) ||
        (quote !== "" && value.includes(quote));
      return isMixed && !goesOn && !/^\$[{(]|[a-z]{5}|^[A-Z][a-z]{2}\w*[(<[]/.test(value) && value;
    },
  },
  ASSIGNMENT,
  {
    // ODBC's braces, Gradle's setters, and a passphrase in quotes or brackets right after its name.
    kind: "password",
    pattern:
      /;PWD=\{([^}\n]{4,128})\}|\b(?:key|store)Password ['"]([^'"\n]{4,128})['"]|passphrase(?:, "([a-z ]{12,80})"|(?: \w{1,8}){0,2} \((\w+(?:-\w+){2,7})\))/g,
    secretIn: (match) =>
      match.slice(1).find((value) => value && isLiteral(value) && !/^(?:pass(?:word)?|pwd)$/i.test(value)) ?? false,
  },
  {
    // The only argument of a call that signs in, and a token given as a login.
    kind: "password",
    pattern: /[.:](?:auth(?:enticate)?|login)(?:\(\\{0,7}["']([^\s"'\\]{6,200})\\{0,7}["']\)|=(\w{32,200})\b)/g,
    secretIn: ([, argument, token = ""]) =>
      argument ? looksSecret(argument) && !argument.includes("@") && argument : isRandom(token) && token,
  },
  {
    kind: "password",
    pattern: new RegExp(String.raw` (?:-u|--user)[ =]${QUOTE}[\w.@-]{1,64}:${RUN}`, "g"),
    secretIn: ([, value = ""]) => isLiteral(value) && !/^(?:\d+|root)$/.test(value) && value,
  },
  {
    kind: "password",
    pattern: new RegExp(` -[paP] ?${QUOTE}${RUN}`, "g"),
    secretIn: ({ input, index, 1: value = "" }) =>
      looksSecret(value) && TAKES_PASSWORD.test(input.slice(Math.max(0, index - 130), index)) && value,
  },
  {
    kind: "password",
    pattern:
      /(?:PASSWORD|IDENTIFIED (?:WITH \w{1,40} )?BY|password(?<=(?:with|encrypted|login) \w+)|identified by)(?: ?= ?N?| |\()(?:'|\\{0,7}"(?<=(?:by|BY) \\{0,7}"))([^'"\\\n]{4,256})/g,
    secretIn: ([, value = ""]) => isLiteral(value) && value,
  },
  {
    // A flag, a line of .netrc or a sentence: a name such as "password", a few words at most, and a value that looks secret.
    kind: "password",
    pattern: new RegExp(
      String.raw`${startingWord(NAMED)}(?=((?: (?:for|of|to|on|in)(?: [\w.-]{1,40}){1,3}?)?(?: (?:is|was|are|to|as|should be)(?: now| still)?:?|:|['’]s)|) ${QUOTE}${RUN})`,
      "gi",
    ),
    secretIn({ 0: name, 1: link, 2: run = "" }) {
      const value = run.replace(/(?:[.,;:)?]|\*\*){1,4}$/, "");
      if (/^[a-z]+(?:\.[a-z]+){2,}(?:-\d+)?$/.test(value)) return false;
      if (/[/=]/.test(value) && !isRandom(value)) return false;
      if (/ (?:user|account)$/.test(link ?? "")) return false;
      const isPassword = /^p/i.test(name);
      const plausible = link
        ? isPassword || value.length >= 12
        : isPassword
          ? !/^[\da-f]{7,40}$/.test(value)
          : isRandom(value) && value.length >= 20;
      return plausible && (looksSecret(value) || (isPassword && link !== "" && /^\d{6,}$/.test(value))) && value;
    },
  },
];
