/** Finds one kind of secret. To keep matching linear, `pattern` takes a whole run of characters and `secretIn` judges it. */
export interface Rule {
  kind: string;
  pattern: RegExp;
  /** A cheap prefilter: `pattern` is run only on text that matches this. */
  sign?: RegExp;
  /**
   * Returns the secret, which is in the match or just after it, or a falsy value if there is none. By default, the whole match.
   */
  secretIn?: (match: RegExpExecArray) => string | false | undefined;
  /**
   * Replaces `secretIn` for secrets that start before the match, or several at once: returns their offsets in the text, in order.
   */
  spansIn?: (match: RegExpExecArray) => Span[];
}

export type Span = [start: number, end: number];

/** The start of a word, which may follow an escaped line end, a URL escape or a colour code. */
export const WORD_START = String.raw`(?<![A-Za-z0-9](?<!\\[nrt]|%[0-9A-F]{2}|[\[;]\d\d?m))`;

/** `count` characters of a class. Repeating the class lets the regex engine skip ahead, which `{count}` does not. */
export function runOf(characters: string, count: number): string {
  return `[${characters}]`.repeat(count);
}

/** Matches a short pattern at the start of a word. The lookbehind comes last, so that the regex engine can skip ahead. */
export function startingWord(pattern: string): string {
  return `(?:${pattern})(?<=${WORD_START}(?:${pattern}))`;
}
