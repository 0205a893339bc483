import { COPULA, LOGIN, PASSWORD } from "./cues.js";
import { redact } from "./redact.js";
import { describesPassword } from "./stated.js";
import { isLiteral } from "./values.js";

const MARK = /\[REDACTED:(?!email|phone|card|custom)/;
const WORD = String.raw`["'\x60*]{0,2}([^\s"'\x60*,;]{4,72}?)["'\x60*]{0,2}`;
const CLAUSE_END = String.raw`(?:[.!]?$|[.!,;] | (?:and|so|for|on|when|to|in)\b)`;
const STATEMENTS = [
  String.raw`${PASSWORD}(?: (?:for|of|on)(?: \S{1,30}){1,4}?)?(?: (?!to |as |on )${COPULA}(?: always| now)?|:) ${WORD}${CLAUSE_END}`,
  String.raw`\b(?:use|with|and|enter|type) (?:the )?password ${WORD}${CLAUSE_END}`,
  String.raw`\buse ${WORD} as (?:the|your|its) (?:\w{1,20} ){0,2}password`,
  String.raw`${LOGIN}(?: \w{1,20}){0,3} (?:as|with) \S{1,64} / ${WORD}${CLAUSE_END}`,
].map((source) => new RegExp(source, "i"));
const NO_VALUE =
  /^(?:managers?|policy|reset|rules?|login|auth|prompt|form|store|file|vault|strength|from|email|google|github|oidc|saml)$/i;

/**
 * Whether a sentence states a credential, redacted or not. The test is looser than redaction's: a plain word that may be a
 * password can stay in the stored conversation, but must not be served in a record.
 */
export function givesCredential(sentence: string): boolean {
  if (MARK.test(redact(sentence))) return true;
  return STATEMENTS.some((statement) => {
    const value = statement.exec(sentence)?.[1];
    return (
      value !== undefined &&
      isLiteral(value) &&
      !describesPassword(value) &&
      !NO_VALUE.test(value) &&
      !/^[A-Z]+_|[./]\w/.test(value)
    );
  });
}
