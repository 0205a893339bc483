import { AsyncLocalStorage } from "node:async_hooks";
import { isSecretValue } from "./assignments.js";
import { COMMANDS } from "./commands.js";
import { CONTEXTS } from "./contexts.js";
import { FORMATS, LONG_RUN } from "./formats.js";
import { NEARBY } from "./nearby.js";
import { withoutPrivate } from "./private.js";
import type { Rule, Span } from "./rule.js";
import { shapeOf } from "./shapes.js";
import { STATED } from "./stated.js";
import { TABLE } from "./tables.js";
import { UNKNOWN_FORMAT } from "./unknown-format.js";

const SHORT_RULES = [...CONTEXTS, ...COMMANDS, TABLE, NEARBY, ...STATED];
const RULES = [...FORMATS, ...CONTEXTS, ...COMMANDS, UNKNOWN_FORMAT, TABLE, NEARBY, ...STATED];
const MARK_START = "[REDACTED:";
const MARK = /(\[REDACTED:\w{1,20}\])/;
/** Most JSON keys and many values are one short word, in which no built-in rule can find a secret. */
const SHORT_WORD = /^\w{0,16}$/;
const LONGEST_FIELD = 4000;
const MOST_NOTED = 200;
/** Limits how many secrets are searched for again, since each costs a pass over the text. */
const MOST_REPEATED = 16;

// Sources redact wherever they truncate text and have no config at hand, so extra rules are passed through async context.
const extraRules = new AsyncLocalStorage<Rule[]>();

/** Secrets that were redacted, each with the mark that replaced it. */
export type Found = Map<string, string>;

/** Drops private text, and replaces each secret with `[REDACTED:kind]`. */
export function redact(text: string): string {
  return redactAndCollect(text);
}

/** Like `redact`, and adds the secrets that it finds to `noted`. */
export function redactAndCollect(text: string, noted?: Found): string {
  const [isWord, further] = [SHORT_WORD.test(text), extraRules.getStore()];
  if (isWord && !further?.length) return text;
  const found: Found = new Map();
  let clean = withoutPrivate(text);
  const rules = isWord ? [] : LONG_RUN.test(clean) ? RULES : SHORT_RULES;
  for (const rule of rules) clean = apply(clean, rule, found);
  clean = withoutFound(clean, found);
  for (const rule of further ?? []) clean = outsideMarks(clean, (piece) => apply(piece, rule, found));
  if (noted) for (const [secret, mark] of found) noted.set(secret, mark);
  return clean;
}

/** Replaces the other occurrences of secrets already found. Short or plain words are skipped, since they have other meanings. */
export function withoutFound(text: string, found: Found): string {
  if (found.size === 0) return text;
  const distinctive = [...found].filter(([secret]) => isInformative(secret)).slice(0, MOST_REPEATED);
  return distinctive.reduce(
    (so, [secret, mark]) => (so.includes(secret) ? outsideMarks(so, (piece) => piece.replaceAll(secret, mark)) : so),
    text,
  );
}

export function isInformative(secret: string): boolean {
  return secret.length >= 7 && secret.length <= LONGEST_FIELD && shapeOf(secret) !== undefined;
}

/** Redacts a value of a JSON object, whose key is often the only sign that the value is a secret. */
export function redactField(key: string, value: string, noted?: Found): string {
  const clean = redactAndCollect(value, noted);
  if (clean !== value || value.length > LONGEST_FIELD) return clean;
  if (/^(?:authorization|(?:set-)?cookie)$/i.test(key)) return redact(`${key}: ${value}`).slice(key.length + 2);
  return isSecretValue(key.slice(-60), value, true) ? "[REDACTED:secret]" : value;
}

/** Runs `work`, and all that it starts, with more rules in force. */
export function withRules<Result>(rules: Rule[], work: () => Result): Result {
  return rules.length === 0 ? work() : extraRules.run([...(extraRules.getStore() ?? []), ...rules], work);
}

/** Runs `work` with the built-in rules alone. */
export function withBuiltInRules<Result>(work: () => Result): Result {
  return extraRules.run([], work);
}

function outsideMarks(text: string, change: (piece: string) => string): string {
  return text
    .split(MARK)
    .map((piece, at) => (at % 2 === 0 ? change(piece) : piece))
    .join("");
}

function apply(text: string, rule: Rule, found: Found): string {
  const { kind, pattern, sign } = rule;
  if (sign && !sign.test(text)) return text;
  let [kept, from] = ["", 0];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[0] === "") pattern.lastIndex += 1;
    for (const [start, end] of rule.spansIn?.(match) ?? spanOf(match, rule)) {
      if (start < from || text.slice(Math.max(0, start - MARK_START.length), end).includes(MARK_START)) continue;
      if (found.size < MOST_NOTED) found.set(text.slice(start, end), `[REDACTED:${kind}]`);
      kept += `${text.slice(from, start)}[REDACTED:${kind}]`;
      from = end;
      pattern.lastIndex = rule.spansIn ? Math.max(from, pattern.lastIndex) : from;
    }
  }
  return from === 0 ? text : kept + text.slice(from);
}

function spanOf(match: RegExpExecArray, { secretIn }: Rule): Span[] {
  const secret = secretIn ? secretIn(match) : match[0];
  if (!secret) return [];
  const inside = match[0].lastIndexOf(secret);
  const start = inside >= 0 ? match.index + inside : match.input.indexOf(secret, match.index + match[0].length);
  return [[start, start + secret.length]];
}
