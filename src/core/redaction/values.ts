const PLACEHOLDER =
  /^(?:\$(?:[({]|[A-Z_][A-Z\d_]*$|[a-z_][a-zA-Z_.:]*$|\d$)|[<{[(]|%[A-Z_(s]|[*x•.…_-]{3}|your[_ -]|process\.env|os\.environ)|\$\{|\.\.\.$|…$|x{5}|X{5}|^![a-z]+$/;
const CONSTANT = /^(?:null|none|nil|true|false|undefined|yes|no|on|off|string|required|optional|redacted|hidden|empty)$/i;
const PLACE = /^(?:[a-z]{2,12}:\/\/|~\/|\.{1,2}\/|\/[a-z._-]{2,20}\/|[A-Z]:\\)/;
const SECRET_WORD = /token|secret|passw|credential|key|auth/i;
const WORDS = /^(?:[a-z]{2,20}|[A-Z][a-z]{1,20}|[A-Z]{2,20}|v?\d{1,4})$/;
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const JUDGED_CHARACTERS = 200;

/** Whether a value could be a literal secret: it is not a variable, a placeholder, a path or a constant. */
export function isLiteral(value: string): boolean {
  return !PLACEHOLDER.test(value) && !CONSTANT.test(value) && !PLACE.test(value);
}

/** Whether a value looks generated: split at changes of case and at digits, its pieces are mostly too short to be words. */
export function isRandom(value: string): boolean {
  const pieces = value.slice(0, JUDGED_CHARACTERS).match(PIECE) ?? [];
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  const inWords = pieces.reduce((sum, piece) => sum + (isWord(piece) ? piece.length : 0), 0);
  return length >= 8 && pieces.length >= 3 && length / pieces.length < 5.5 && inWords / length < 0.6;
}

/** Whether a value looks like a password or a token, in a position where code or prose could also appear. */
export function looksSecret(value: string): boolean {
  if (value.length < 6 || !isLiteral(value) || !/[A-Za-z]/.test(value)) return false;
  if (/^[A-Za-z_][\w.?:>-]{0,200}[(<[]|^[A-Za-z_]\w{0,40}(?:[?!]?\.[A-Za-z_]\w{0,24}){1,8}!?$/.test(value)) return false;
  if (isRandom(value)) return true;
  if (namesSecret(value) || /^(?:base|sha|utf|u?int|oauth|argon|aes|[hr]s|md|[iuf])-?\d/i.test(value)) return false;
  return /\d|[!@#%^*]./.test(value);
}

/** Whether a value is an identifier or a message about a secret, such as `accessToken2`, and not the secret itself. */
export function namesSecret(value: string): boolean {
  const pieces = value.slice(0, JUDGED_CHARACTERS).match(PIECE) ?? [];
  return (
    SECRET_WORD.test(value) && /^[\w .-]+$/.test(value) && !/\d{3}/.test(value) && pieces.every((piece) => WORDS.test(piece))
  );
}

function isWord(piece: string): boolean {
  return piece.length >= 3 && /[aeiouy]/i.test(piece) && !/[^aeiouy]{5}|q[^u]/i.test(piece);
}
