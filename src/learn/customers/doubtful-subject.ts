/** Two capitalised words inside a sentence. After a word such as "by", they name a carrier, a tool or a team, not a party. */
const NAMED_PARTY =
  /(?<=[\p{Ll},] )(?<!\b(?:by|via|with|through|use|using|accept|offer|to the|on the|an?) )\p{Lu}\p{Ll}+[ -]\p{Lu}\p{Ll}+/u;
const THEY = /\b(?:they|them|their)\b/i;
/** What "they" can stand for in a general rule: a plural, or any one person of a kind. */
const ANTECEDENT =
  /\b(?!always\b)\p{L}{2,}[^\Wsu]s\b|\b(?:(?:any|some|every)(?:one|body)|whoever|people|staff|team|an?|the|customer|caller|user|buyer|member|passenger|guest|patient|client)\b/iu;

/**
 * Whether a staff member's rule may be about the customer at hand, though it holds none of the case's known details: it names a
 * party that the conversation did not introduce, or says "them" of nobody in the sentence. Only a reader or a person can tell.
 */
export function mayBeAboutOneCustomer(rule: string): boolean {
  const they = THEY.exec(rule);
  return NAMED_PARTY.test(rule) || (they !== null && !ANTECEDENT.test(rule.slice(0, they.index)));
}
