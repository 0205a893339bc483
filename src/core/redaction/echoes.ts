import { PASSWORD } from "./cues.js";
import { type Found, isInformative, redactNoting, withoutFound } from "./redact.js";

/** Stands for a secret that only an earlier text gave away. */
export const ECHO = "[REDACTED:value]";

const ASKS_PASSWORD = new RegExp(`${PASSWORD}[^.\\n]{0,60}[?？:：]\\W{0,4}$`, "i");
const LONGEST_ANSWER = 120;
const MOST_FOLLOWED = 16;

/** Takes a text as it was redacted alone, with the secrets found in it. `spoken` says that it may ask or answer a question. */
export type Follow = (text: string, found: Found, spoken: boolean) => string;

/**
 * Follows a conversation's texts in order, and redacts what one alone does not show: a secret that is said again, and the answer
 * to a question for a password. It never looks ahead, so a turn reads the same however the conversation goes on.
 * `followed` gains every secret that it looks for.
 */
export function followSecrets(followed?: Set<string>): Follow {
  const known: Found = new Map();
  let asked = false;
  return (text, found, spoken) => {
    if (spoken && asked && text.length <= LONGEST_ANSWER) redactNoting(`password: ${text}`, found);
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
