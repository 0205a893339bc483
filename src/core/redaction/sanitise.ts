import { CONTEXT_TAG } from "../context-tag.js";
import { digest } from "../hash.js";
import { isObject } from "../json.js";
import { LIMITS } from "../limits.js";
import { LEARN_TAG } from "../reading/learn-prompt.js";
import type { Session, Turn } from "../session.js";
import { storable } from "../text.js";
import { type Follow, followSecrets } from "./echoes.js";
import { PRIVATE } from "./private.js";
import { type Found, redact, redactAndCollect, redactField } from "./redact.js";

const SPOKEN_KEY = /^(?:content|text|message|body)$/;

/** The session as it may be stored: no secrets, none of Lerim's own injected text, no empty turns. */
export function sanitise(session: Session): Session {
  return sanitiseCached(session);
}

/** Redaction results that are kept between reads of the same session. */
export interface Findings {
  /** Texts in which redaction, without the other turns, found nothing. */
  harmless: Set<string>;
  /** The secrets that are also redacted where a later text repeats them. */
  secrets: Set<string>;
}

/** Like `sanitise`, but skips the search in `findings.harmless`, and adds its own results to `findings`. */
export function sanitiseCached(session: Session, findings: Findings = { harmless: new Set(), secrets: new Set() }): Session {
  const { turns, id, cwd, userId, ...rest } = session;
  const follow = followSecrets(findings.secrets);
  const clean = turns.map((turn) => cleanTurn(turn, findings.harmless, follow)).filter(({ text }) => text !== "");
  // A client derives the title from the first prompt, and may keep private text there without its `<private>` tags.
  const isPrivate = clean.some(({ speaker, text }) => speaker === "user" && text.includes(PRIVATE));
  return {
    ...cleanValues(isPrivate ? { ...rest, title: undefined } : rest),
    id: indexableName(cleanText(id)),
    ...(rest.forkedFrom && { forkedFrom: indexableName(cleanText(rest.forkedFrom)) }),
    cwd: cwd && redact(storable(cwd)),
    ...(userId !== undefined && { userId }),
    turns: clean,
  };
}

/** Makes any text safe to store: redacts it, and removes text that Lerim injected. */
export function cleanText(text: string): string {
  return cleanNoting(text);
}

/** The text without what Lerim itself injected. */
export function withoutInjected(text: string): string {
  return [CONTEXT_TAG, LEARN_TAG].reduce(withoutTagged, text);
}

function cleanNoting(text: string, found?: Found): string {
  return redactAndCollect(withoutInjected(storable(text)), found).trim();
}

/**
 * A session id or an agent name that fits in a database index. A longer one is truncated and gets a hash of the whole appended.
 */
export function indexableName(name: string): string {
  return Buffer.byteLength(name) > LIMITS.nameBytes ? `${name.slice(0, 100).toWellFormed()}-${digest(name)}` : name;
}

function cleanTurn(turn: Turn, harmless: Set<string>, follow: Follow): Turn {
  const found: Found = new Map();
  const alone = harmless.has(turn.text) ? storable(turn.text).trim() : cleanNoting(turn.text, found);
  if (alone === turn.text) harmless.add(alone);
  const metadata = turn.metadata && cleanValues(turn.metadata);
  return {
    ...turn,
    actor: turn.actor === turn.speaker ? turn.actor : cleanText(turn.actor),
    text: follow(alone, found, turn.speaker !== "tool"),
    metadata,
  };
}

/** Redacts every string and key in a JSON value. With `follow`, the strings are treated as successive texts of a conversation. */
export function cleanValues<Value>(value: Value, key = "", depth = 0, follow?: Follow): Value {
  if (typeof value === "string") {
    const found: Found = new Map();
    const clean = redactField(key, storable(value), found);
    return (follow ? follow(clean, found, SPOKEN_KEY.test(key)) : clean) as Value;
  }
  if (depth > LIMITS.nesting) return null as Value;
  if (Array.isArray(value)) return value.map((item) => cleanValues(item, key, depth + 1, follow)) as Value;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([name, item]) => {
    const clean = cleanText(name);
    return [clean, cleanValues(item, clean, depth + 1, follow)];
  });
  return Object.fromEntries(entries);
}

function withoutTagged(text: string, tag: string): string {
  if (!text.includes(`<${tag}`)) return text;
  const [before, ...opened] = text.split(`<${tag}`);
  const close = `</${tag}>`;
  return (
    before +
    opened.map((part) => (part.includes(close) ? part.slice(part.indexOf(close) + close.length) : `<${tag}${part}`)).join("")
  );
}
