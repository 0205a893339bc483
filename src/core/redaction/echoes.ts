import { PASSWORD } from "./cues.js";
import { type Found, isInformative, redactAndCollect, withoutFound } from "./redact.js";

/** Replaces a secret that was recognised only because an earlier turn showed it. */
export const ECHO = "[REDACTED:value]";

const ASKS_PASSWORD = new RegExp(`${PASSWORD}[^.\\n]{0,60}[?？:：]\\W{0,4}$`, "i");
const LONGEST_ANSWER = 120;
const MOST_FOLLOWED = 16;

/**
 * Takes a text that was redacted on its own, and the secrets found in it. `spoken` is true for a message, false for tool data.
 */
export type Follow = (text: string, found: Found, spoken: boolean) => string;

/**
 * Returns a function to call on a conversation's texts in order. It redacts secrets that need earlier context: a known secret
 * that is repeated, and the answer to a request for a password. It never looks ahead, so later turns cannot change how a turn is
 * redacted. Each secret that it tracks is added to `followed`.
 */
export function followSecrets(followed?: Set<string>): Follow {
  const known: Found = new Map();
  let asked = false;
  return (text, found, spoken) => {
    if (spoken && asked && text.length <= LONGEST_ANSWER) redactAndCollect(`password: ${text}`, found);
    if (spoken) asked = /[?？:：]/.test(text.slice(-5)) && ASKS_PASSWORD.test(text.slice(-100));
    for (const secret of found.keys()) {
      if (!isInformative(secret)) continue;
      known.set(secret, ECHO);
      followed?.add(secret);
    }
    for (const secret of known.keys()) if (known.size > MOST_FOLLOWED) known.delete(secret);
    for (const secret of known.keys()) if (text.includes(secret)) return withoutFound(text, known);
    return text;
  };
}
