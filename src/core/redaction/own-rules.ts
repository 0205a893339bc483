import type { Config } from "../config/config.js";
import { LerimError, messageOf } from "../errors.js";
import { digest } from "../hash.js";
import type { Rule } from "./rule.js";

/**
 * The version of the built-in rules. Raise the number when they find more secrets, so that existing stores are redacted again.
 */
export const BUILT_IN_RULES = "built-in 2";

/** An id for the built-in rules and for each of the user's patterns, by which a store tracks the rules already applied to it. */
export function ruleNames({ settings }: Config): string[] {
  return [BUILT_IN_RULES, ...new Set(settings.redaction.patterns.map((source) => digest(source)))];
}

/**
 * The user's own redaction patterns. An invalid pattern throws, since going on would store the text that it was meant to hide.
 */
export function ownRules({ settings, file }: Config): Rule[] {
  return settings.redaction.patterns.map((source, at) => {
    const anyCase = source.startsWith("(?i)");
    try {
      return { kind: "custom", pattern: new RegExp(anyCase ? source.slice(4) : source, anyCase ? "gmi" : "gm") };
    } catch (cause) {
      const fault = `pattern ${at + 1} of [redaction] patterns is not a regular expression (${messageOf(cause)})`;
      throw new LerimError("config_invalid", `In ${file}, ${fault}. Correct it or remove it.`, { cause });
    }
  });
}
