import type { Rule } from "./rule.js";
import { isLiteral, isRandom, looksSecret, namesSecret } from "./values.js";

// A long line may hold many names, so only this much of each value is examined until it proves to be a secret.
const JUDGED_CHARACTERS = 100;
const REST = { quoted: /[^"'`\\\n]*/y, plain: /[^\s"'`\\,;&<]*/y };

const CLOSERS = /[)}\].:]{1,8}$/;
const ENDING =
  "pass(?:word|wd|phrase|code)?|pwd|psk|pw(?<=_pw)|secret|token|key|auth|credentials?|sig(?:nature)?|sess(?:ion)?id|salt";
const QUOTE = String.raw`\\{0,7}["'\x60]`;
/** Other ways to link a name to its value: a second argument, a fallback, a setter's argument, or a `value` beside a `name`. */
const INDIRECT = [
  String.raw`(?<=[(,] ?${QUOTE}[\w.#:-]{1,60})${QUOTE}, {0,2}(?:default ?[=:] ?)?(?=${QUOTE}[^"'\x60\n]{1,100}${QUOTE} ?\))`,
  String.raw`(?:${QUOTE}[\])])?\s{1,12}(?:\|\||\?\?|\?:|or) (?=${QUOTE})`,
  String.raw`(?<=\$\{[\w.-]{1,60}):[-=]?(?![?+])`,
  String.raw`(?<=(?:set|with|\.)\w{1,30})(?<=pass\w{0,6}|secret)\((?=${QUOTE})`,
  String.raw`(?:${QUOTE}|</\w{1,12}>)?(?:[\s,{]|\\{1,7}n){0,40}(?:${QUOTE}|<|--|parameter)?(?:value|default|(?<=<)string)(?:${QUOTE})?[ \t]{0,20}(?:[:=>]|(?<=--value) )[ \t]{0,8}`,
  String.raw`${QUOTE} \{[^{}]{0,200}?default {0,20}= (?=${QUOTE})`,
  String.raw`(?:: ?[\w&]{3,8}| string) ?= ?(?=${QUOTE})| ===? (?=${QUOTE})`,
  String.raw`(?<=(?:ENV|setx|setenv|#define|set -g?x) \w{1,60}) {1,20}`,
];
const SIGN = String.raw`(?:${INDIRECT.join("|")}|(?:${QUOTE})?\]?[ \t]{0,20}(?:=>|:=|[:=]|>)[ \t]{0,8})`;
const VALUE = String.raw`(?:${QUOTE}([^"'\x60\\\n]{1,${JUDGED_CHARACTERS}})|([^\s"'\x60\\,;&<]{1,${JUDGED_CHARACTERS}}))`;

const PASSWORD = /(?:password|passwd|passphrase|passcode|(?:^|_)(?:pass|pwd?|psk)|[a-z]pwd)$/;
const SECRET_KEY =
  /(?:api|access|secret|private|signing|encryption|master|account|subscription|license|licence|auth|app|application|client|service|role|admin|shared|hmac|preshared)_?key$/;
const PUBLIC_KEY = /(?:public|pub|publishable|cache|primary|foreign|idempotency|partition|sort|object|row|session)_?key$/;
/** A cheap prefilter: every name that `isSecretValue` accepts matches this. */
const MAY_NAME_SECRET = /pass|pw|psk|secret|token|key|sess|auth|credential|sig|salt/i;
const CURSOR = /(?:page|next|continuation|pagination|cancel|cancellation|sync|max|pad|[be]os)_?token$/;

/** A value assigned to a name such as `password` or `api_key`: in a shell, code, a config file, a header or a URL. */
export const ASSIGNMENT: Rule = {
  kind: "secret",
  pattern: new RegExp(`((?:${ENDING})(?:[_-]?(?:base|data|value|hash|\\d))?)(?=(${SIGN})${VALUE})`, "gi"),
  secretIn(match) {
    const [, ending = "", link = "", quoted, plain = ""] = match;
    const name = (/[\w-]*$/.exec(match.input.slice(Math.max(0, match.index - 40), match.index))?.[0] ?? "") + ending;
    const escaped = match.input[match.index + ending.length - name.length - 1] === "\\";
    const sign =
      link.endsWith(">") && !link.endsWith("=>")
        ? ">"
        : /^:[-=]?$|value[:=] ?$|^ +$/i.test(link) && name === name.toUpperCase() && link !== ":"
          ? "="
          : link[0];
    // Two plain words, as in `("password", "email")`, may be a list of field names.
    if (/^\W+,\s*$/.test(link) && /^[a-z]+$/i.test(name) && name !== name.toUpperCase() && !looksSecret(quoted ?? ""))
      return false;
    if (link === ":" && /\barn:\S*$/.test(match.input.slice(Math.max(0, match.index - 80), match.index))) return false;
    if (/^keys?$/i.test(name) && /cache[^\n]*$/i.test(match.input.slice(Math.max(0, match.index - 30), match.index)))
      return false;
    const start = quoted ?? plain.replace(CLOSERS, "");
    if (!isSecretValue(escaped ? name.slice(1) : name, start, quoted !== undefined || sign === ">", sign === "=")) return false;
    const rest = quoted === undefined ? REST.plain : REST.quoted;
    rest.lastIndex = match.input.indexOf(start, match.index + ending.length + link.length);
    const value = rest.exec(match.input)?.[0] ?? start;
    if (sign === ">" && value.length < JUDGED_CHARACTERS && !match.input.startsWith("</", rest.lastIndex)) return false;
    return quoted === undefined ? value.replace(CLOSERS, "") : value;
  },
};

/** Whether `name` and `value` make a secret. `certain`: the value is data, not code. `shell`: they were joined by a bare `=`. */
export function isSecretValue(name: string, value: string, certain: boolean, shell = false): boolean {
  if (!MAY_NAME_SECRET.test(name)) return false;
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replaceAll("-", "_")
    .toLowerCase()
    .replace(/_?(?:base|data|value|hash|\d)$/, "");
  if (value.length < 4 || !isLiteral(value) || PUBLIC_KEY.test(words) || CURSOR.test(words)) return false;
  // Not secrets: a path that ends in the name itself, and `existingSecret`, which says where a secret is kept.
  if (value.endsWith(`/${name}`) || words.startsWith("existing_")) return false;
  const variable = shell && name === name.toUpperCase();
  const spaced = value.includes(" ");
  if (PASSWORD.test(words)) {
    if (variable) return true;
    if (spaced) return !namesSecret(value) && (/(?:phrase|psk)$/.test(words) || (/\d/.test(value) && looksSecret(value)));
    if (words === "pass") return name !== "PASS" && looksSecret(value);
    return looksSecret(value) || (!namesSecret(value) && (certain || /^(?:\d+|[a-z]{14,})$/.test(value)));
  }
  if (spaced) return false;
  if (/(?:secret|token)$/.test(words) || SECRET_KEY.test(words))
    return looksSecret(value) || ((variable || (certain && !words.endsWith("token"))) && /\D/.test(value) && !namesSecret(value));
  const isHash = /^(?:[\da-f]{40}|[\da-f-]{36})$/.test(value);
  if (words.endsWith("key"))
    return value.length >= 16 && isRandom(value) && (variable || /[A-Z]/.test(value)) && !(isHash && !variable);
  if (/sess(?:ion)?id$/.test(words)) return shell && !isHash && !value.includes("_") && isRandom(value);
  return (
    /(?:^|_)(?:auth|credentials?|sig|signature|salt)$/.test(words) && value.length >= 16 && isRandom(value) && looksSecret(value)
  );
}
