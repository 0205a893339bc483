import type { Profile } from "../config/profile.js";
import { withRules } from "./redact.js";
import { type Rule, WORD_START } from "./rule.js";

const LOCAL_PART = String.raw`[\p{L}\p{N}_.%+'-]`;
const PHONES = [
  String.raw`(?:\+|00(?=[1-9]\d{0,2} ))\d{1,3}(?:[ .-]?\(?\d{1,4}\)?){2,6}`,
  String.raw`(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}`,
  String.raw`\(?0\d{1,4}\)?(?:[ ./-]\d{2,8}){1,4}`,
  String.raw`0[1-9]\d{8,9}`,
];

const PERSONAL: Rule[] = [
  {
    kind: "email",
    pattern: new RegExp(
      String.raw`(?:(?<=\\[nrt])|(?<!${LOCAL_PART}|\\))${LOCAL_PART}{1,64}@[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}`,
      "gu",
    ),
    secretIn: ([address]) => /\.\p{L}{2,}$/u.test(address) && !address.startsWith("git@") && address.replace(/^'/, ""),
  },
  {
    kind: "card",
    pattern: new RegExp(
      String.raw`${WORD_START}(?<!\d[.-]|[a-f]-)[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})(?!\w|-\w)`,
      "g",
    ),
    secretIn: ([number]) => passesLuhn(digitsOf(number)) && number,
  },
  {
    kind: "phone",
    pattern: new RegExp(String.raw`${WORD_START}(?<![\w][./:-]|[#_])(?:${PHONES.join("|")})(?!\w|[:.-]\w)`, "g"),
    secretIn: ([number]) =>
      digitsOf(number).length >= 9 && digitsOf(number).length <= 15 && !/^\d\d[./-]\d\d[./-]\d{4}/.test(number) && number,
  },
  {
    kind: "phone",
    pattern: /(?:phone|mobile|cell|tel|fax|whatsapp|call me)\b[^\d\n[]{0,16}(\d(?:[ .-]?\d){6,14})(?!\w|:\d)/gi,
    secretIn: ([, number = ""]) => !/^\d{4}-\d\d-\d\d/.test(number) && number,
  },
];

/** Runs `work` with e-mail addresses, phone numbers and card numbers redacted too, if the profile asks for that. */
export function underProfile<Result>(profile: Pick<Profile, "mask_personal">, work: () => Result): Result {
  return withRules(profile.mask_personal ? PERSONAL : [], work);
}

function digitsOf(text: string): number[] {
  return [...text.replace(/\D/g, "")].map(Number);
}

function passesLuhn(digits: number[]): boolean {
  const weighed = digits.toReversed().map((digit, at) => (at % 2 === 0 ? digit : digit * 2 - (digit > 4 ? 9 : 0)));
  return weighed.reduce((sum, digit) => sum + digit, 0) % 10 === 0;
}
