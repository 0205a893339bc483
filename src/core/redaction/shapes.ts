import { isLiteral, isRandom, namesSecret } from "./values.js";

/**
 * How much a word looks like a credential on its own. The weaker the shape, the nearer a cue word must be for it to be redacted.
 */
export type Shape =
  /** Both cases, digits and a symbol: password policies demand this, and few other words have it. */
  | "unmistakable"
  /** Letters and a symbol with digits or both cases, or a jumble of both cases and digits. */
  | "strong"
  /** A long random run in one letter case: a key, but possibly a hash or an id. */
  | "hash"
  /** Words with a number, such as `winter2024`. */
  | "weak";

const SYMBOL = /[!#$%^&*@?+~]/;
const CODE = new RegExp(
  [
    String.raw`^(?:--?[a-z]|[@#.~/^&*$%+!?][A-Za-z_/.-]+\d?$|[@#$^~+]\d|\$\w+$|#[\da-fA-F]{3,8}$|[^\w\u00c0-\u04ff]*\d+(?:[.:,/-]\d+)*\W*[A-Za-z]{0,7}\W*$)`,
    String.raw`^\W?(?:[a-z]{3}|[A-Z][a-z]{2})[\w$.?!]*[(<[]|[a-z]\.[A-Za-z][a-z]{2}.*[(*[]|\*[a-z]+\.|^[A-Za-z_.]+\*\d+$|\w\.\.\w|^u00[\da-f]{2}|\[\^?\w-\w|@\^\d|^[?&]\w+=|=>|==|&&|\|\||\*\*|::|\]\(|<\/|\$[{(]|\{\{`,
    String.raw`@(?:[\w-]+\.)+[a-z]{2,}|@(?:[v^~]?\d+\.[\dx]|v\d|latest|localhost|sha256|[\da-f]{40})|^[\w/.-]+#L?\d+$(?<=[/.].*|^(?:PR|[Ii]ssue)#\d+)`,
    String.raw`\.[a-z]{1,5}(?::\d+)*$|^[A-Za-z_$]\w*(?:[?!]?\.[A-Za-z_]\w*)+!?$|\d\.\d+\.\d|\.[a-z]{2,4}[:-]\d|\/[A-Z]?[a-z._-]{2,}\/|\|[a-z]{4,}\||%[\dA-F]{2}.*%[\dA-F]{2}|\d\d:\d\d`,
  ].join("|"),
);
/** Numbers that name an algorithm, a width, a version or a standard. */
const TECHNICAL =
  /(?:sha3?|base|utf|uint|float|aes|rsa|curve|secp|nistp|chacha|poly|crc|blake|rfc|pkcs|http|ipv|tls|ssl|wpa|pbkdf|argon|oauth|fido|gcm|(?<![a-z])(?:int|[hrep]s|[ex]d?|bip|eip|erc|iso|win|arm|amd|web|md|office|python|node|php|java|ubuntu|log))[-_]?(?:1|2|3|4|5|6|8|1[0-9]|2[0-4]|32|39|58|64|86|128|192|256|365|384|509|512|1305|2048|4096|25519)(?!\d)|(?<![a-z])[a-z]\d\d?[ensy](?![a-z])|(?<![a-z])v\d+|\d+[-_]?(?:bits?|bytes?|chars?|digits?|ms|px|days?)|auth0|[12](?:password|fa)/gi;
const TICKET = /^[A-Z]{2,10}(?:-[A-Z]{0,3}\d+[A-Z]?)+$/;
/** An item of a list, as in `Step#3`. */
const NUMBERED = /^[\p{L}_]*#[\p{L}_]*\d{1,2}(?:-\d+)?$|^#\w+$/u;
/** Two words with a dot between, which would be code but for a digit in place of a letter. */
const LEET_WORDS = /^(?=.*[a-z][0134][a-z])[a-z][a-z\d]{2,15}\.[a-z][a-z\d]{5,15}$/i;
/** Capitalised words with dots between and a number at the end, where code would have a name in lower case. */
const DOTTED_WORDS = /^(?:\p{Lu}\p{Ll}{2,12}\.){1,3}(?:\p{Lu}\p{Ll}{2,12}[._-]?)?\d{2,4}$/u;
const HEX = /^(?:0x)?[\da-f-]+$/i;
const LONGEST_PASSWORD = 72;

export function shapeOf(value: string): Shape | undefined {
  if (value.length < 6 || !isLiteral(value) || !/\p{L}/u.test(value) || CODE.test(value))
    return (LEET_WORDS.test(value) || DOTTED_WORDS.test(value)) && !value.match(TECHNICAL) ? "weak" : undefined;
  const [bothCases, hasDigit] = [/\p{Ll}/u.test(value) && /\p{Lu}/u.test(value), /\d/.test(value)];
  if (SYMBOL.test(value) && !/^[\w+/-]{20,}=*$/.test(value)) {
    if (value.length > LONGEST_PASSWORD) return undefined;
    const isPlain = /^[\p{L}\d!#$%^&*@?+~_-]{8,40}$/u.test(value);
    const digits = /\d/.test(value.replace(TECHNICAL, ""));
    if (NUMBERED.test(value)) return "weak";
    if (isPlain && bothCases && digits && /[!#$%^&*@]/.test(value) && !/^[\w-]+\*$|^\d+-|%\d*[dfs]/.test(value))
      return "unmistakable";
    if (digits && /[!#$%^&*@]/.test(value) && (isPlain || bothCases)) return "strong";
    if (isPlain && /\p{L}[!#$%^&*@]+\p{L}/u.test(value)) return bothCases ? "strong" : "weak";
    return isPlain && digits && bothCases ? (isJumbled(value) ? "strong" : "weak") : undefined;
  }
  if (HEX.test(value) && !/^[a-f]{3,}\d{3,}$/.test(value) && !/[A-F].*[a-f]/.test(value))
    return value.length >= 16 && hasDigit ? "hash" : undefined;
  if (TICKET.test(value) || (value.length < 20 && /[/=:,;|()<>[\]{}]/.test(value))) return undefined;
  const rest = value.replace(TECHNICAL, "");
  if (!/\d/.test(rest) || namesSecret(value) || /^[a-z]+[A-Z][a-z]*\d*(?:[A-Z][a-z]{2,}\d*){2}$/.test(value)) return undefined;
  if (isJumbled(value)) return bothCases && value.length >= 8 ? "strong" : value.length >= 16 ? "hash" : "weak";
  return value.length <= 40 && !/[/=:,;|()<>[\]{}]/.test(value) && /\p{L}{3}|\p{L}\d\p{L}/u.test(rest) ? "weak" : undefined;
}

/** Whether letters and digits alternate throughout, unlike an identifier with an occasional number. */
function isJumbled(value: string): boolean {
  const longest = value.split(/[-_.]/).reduce((long, part) => (part.length > long.length ? part : long));
  const turns = value.match(/[A-Za-z]\d|\d[A-Za-z]/g)?.length ?? 0;
  return (
    turns >= 2 &&
    !/(?:[A-Z][a-z]{2,}\d{0,2}){3}|[a-z]V\d[A-Z]|[a-z]{3}_\d+[a-z]\b/.test(value) &&
    (isRandom(value) || (longest.length >= 16 && isRandom(longest)))
  );
}
