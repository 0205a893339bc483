import { LerimError } from "../../core/errors.js";
import { oneLine, shorten } from "../../core/text.js";

// Providers also answer 400 for an empty balance or a wrong model name, so only the message shows that the input is at fault.
const TOO_LONG =
  /(?:prompt|input|request|message|payload|entity)s?(?: \w+){0,2} (?:too (?:long|large)|exceeds)|context[ _](?:length|window|size|limit)/i;
const FILTERED = /content[ _](?:\w+ )?(?:filter|policy)|usage policy|moderation|flagged|(?<![a-z-])sensitive|new_sensitive/i;

export const SHORTEN = "Lower [extract] request_chars.";

/**
 * The error for a refusal caused by this input (too long, or filtered). Undefined if the account, model or server is at fault.
 */
export function requestFault(summary: string, reason: string): LerimError | undefined {
  if (TOO_LONG.test(reason)) return new LerimError("model_reply_invalid", `${summary} ${SHORTEN}`);
  return FILTERED.test(reason) ? new LerimError("model_reply_invalid", summary) : undefined;
}

/** A provider's message, on one line, shortened, and with the API key masked. */
export function quoted(said: string, key: string | undefined): string {
  return shorten(oneLine(key ? said.replaceAll(key, "[key]") : said), 300);
}
