import { NUMBER_WORDS } from "../words.js";

const DAYS: Record<string, number> = {
  yesterday: -1,
  "last night": -1,
  today: 0,
  tomorrow: 1,
  昨天: -1,
  昨日: -1,
  今天: 0,
  今日: 0,
  明天: 1,
  明日: 1,
};
const RELATIVE =
  /\b(?:(since|until|till|through|thru|up to|including|from|by|as of|before|after|for|starting|effective) )?(yesterday|last night|today|tomorrow|(\d{1,3}) days ago)\b(?!['’]s)|(昨天|昨日|今天|今日|明天|明日)|\b((?:last|this|next) (?:week|month))\b(?!['’]s)/gi;
/** "Two weeks from today" names one later day. Read word by word, it would start today. */
const AHEAD = new RegExp(
  `(?<!\\b(?:for|within|in) )\\b(\\d{1,3}|a|${NUMBER_WORDS.slice(1, 11).join("|")}) (day|week)s? from today\\b(?!['’]s)`,
  "gi",
);

/** Code and quoted text, where a word such as "today" is a label or someone else's wording. */
const VERBATIM = /`[^`\n]{1,200}`|"[^"\n]{1,80}"|“[^”\n]{1,80}”|「[^」\n]{1,80}」|(?<!\w)['‘][^'’\n]{1,80}['’](?!\w)/g;
const DAY_WORD = /\b(?:yesterday|today|tomorrow|tonight|(?:last|this|next) (?:week|month))\b|[昨今明][天日]/gi;
/** Text before a word such as "today" that makes it part of an identifier, a path, a flag or a name. */
const NAME_BEFORE = /(?:[/\\$@#=<{]|\w[-.:([]|--|\b(?:the|an?|our|called|named|labell?ed|titled) )$/i;
const NAME_AFTER = /^(?:[(/\\=[]|[-.:]\w|::)/;
/** 今日 and the like start a name when another Han character follows, unless that character means "from", "before" and so on. */
const HAN_NAME = /^.日(?![起以之前后後中开開])\p{Script=Han}/u;

/** Masks words such as "today" where they are names, not dates: `date.today()`, the "Tomorrow" tab. Offsets are preserved. */
export function withoutDayNames(text: string): string {
  const blank = (word: string): string => "x".repeat(word.length);
  return text
    .replace(VERBATIM, (verbatim) => verbatim.replace(DAY_WORD, blank))
    .replace(DAY_WORD, (word, at: number) => {
      const [before, rest] = [text.slice(Math.max(0, at - 12), at), text.slice(at, at + word.length + 2)];
      const isTitled = /^[A-Z][a-z]/.test(word) && /\w $/.test(before);
      return isTitled || NAME_BEFORE.test(before) || NAME_AFTER.test(rest.slice(word.length)) || HAN_NAME.test(rest)
        ? blank(word)
        : word;
    });
}

/**
 * Turns "yesterday" and the like into dates, since a record is read much later. They are counted from the day, in this machine's
 * time zone, on which they were said.
 */
export function withAbsoluteDates(text: string, saidAt: string | null): string {
  if (!saidAt) return text;
  const dayAt = (days: number): string => {
    const said = new Date(saidAt);
    return new Date(Date.UTC(said.getFullYear(), said.getMonth(), said.getDate() + days)).toISOString().slice(0, 10);
  };
  const counted = text.replace(AHEAD, (match, count: string, unit: string, at: number) => {
    if (!withoutDayNames(text).startsWith(match, at)) return match;
    const units = Number(count) || Math.max(1, NUMBER_WORDS.indexOf(count.toLowerCase()));
    return `on ${dayAt(units * (unit.toLowerCase() === "week" ? 7 : 1))}`;
  });
  const prose = withoutDayNames(counted);
  return counted.replace(RELATIVE, (match, lead?: string, word = "", ago?: string, han?: string, span?: string, at = 0) => {
    if (!prose.startsWith(match, at)) return match;
    if (span) return `${span} (said ${dayAt(0)})`;
    if (han) return dayAt(DAYS[han] ?? 0);
    return `${lead ?? (/^[A-Z]/.test(word) ? "On" : "on")} ${dayAt(ago ? -Number(ago) : (DAYS[word.toLowerCase()] ?? 0))}`;
  });
}
