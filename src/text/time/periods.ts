import type { Period } from "../../core/record.js";
import { edgeOfDay, localDay, parseTime } from "../../core/time.js";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const WEEKDAYS = "sun mon tue wed thu fri sat".split(" ");
const MONTH =
  "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\b";
const DAY = "\\d{1,2}(?:st|nd|rd|th)?\\b";
const YEAR = "(?:,? 20\\d\\d\\b)?";
const WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day";
const DATE = `(?:(?:${WEEKDAY},? )?(?:(?:the )?${DAY}\\.? (?:of )?${MONTH}${YEAR}|${MONTH}\\.? (?:the )?${DAY}${YEAR})|20\\d\\d-\\d\\d-\\d\\d|\\d{1,2}[./]\\d{1,2}[./]20\\d\\d|(?:the )?end of (?:the|this) (?:month|year)|(?:(?:the )?(?:end|start|beginning) of )?(?:next )?${MONTH}${YEAR}|(?:the )?(?:end|start|beginning) of 20\\d\\d|(?<=(?:ing|effective) in )20\\d\\d\\b|next (?:month|year))`;
const UNTIL = "(?:(?:valid |only |up )?(?:until|till|through|thru|up to)(?: and including)?|(?:ending|ends|expires)(?: on)?)";
const STARTING =
  "(?:(?:starting|starts|beginning|effective|takes effect)(?: (?:on|from|in))?|as (?:of|from)|with effect from|from)";
const phrase = (date: string): string =>
  `(?:(?:${STARTING}|between) (?<from>${date}|${DAY}(?= (?:to|and|${UNTIL}) ))(?: on(?:wards?)?)?(?:,? (?:and )?(?:to|and|${UNTIL}) (?<to>${date}))?|${UNTIL} (?<until>${date}))(?: inclusive| only| at the latest)?`;
/** A further clause or sentence that only gives the period: "…; it expires on 31 August", "…. This applies until 30 June". */
const REFERS_BACK =
  "(?:[.;,] (?:and |but )?(?:this|that|it|the offer)(?: (?:offer|rule|policy|change))?(?: (?:only )?(?:applies|holds|runs|lasts|is))?|\\.(?= valid| effective))";
/** A date after one of these verbs selects cases, and is not when the rule applies: "orders placed until 30 June". */
const OF_CASES = "(?<!(?<!\\b(?:is|are|be) )\\b(?:placed|made|bought|booked|purchased|ordered|sold|issued|received|signed))";

// A period limits the rule only at the start or end of its sentence. In the middle it describes something else: "orders from 1
// May". A bare weekday at the end recurs each week, so it is not a period: "open Monday through Friday".
const OPENING = new RegExp(
  `(?<=^|[:.] |^(?:but|and|also|so),? )${phrase(`(?:${DATE}|(?:next |this )?${WEEKDAY}(?! (?:to|through|until|till) ${WEEKDAY}))`)}(?:[,:] ?| (?!\\d))`,
  "i",
);
/** A period in the rule's label: "New policy from 1 May: …". */
const LABEL = new RegExp(`^((?:new )?(?:policy|rule)(?: change| update)?),? \\(?${phrase(DATE)}\\)?: `, "i");
const CLOSING = new RegExp(
  `(?:${REFERS_BACK} |${OF_CASES}(?:,? | \\())${phrase(DATE)}\\)?(?=[.!]? ?$|[.;!] |,? (?:because|since|as) )`,
  "i",
);
const RELATIVE_SPAN = `(?:this|next)(?: coming)? (?:week(?:end)?|month|${WEEKDAY})\\b`;
/** Time limits that the patterns above cannot parse: "For 30 days, …", "After 1 March, …", "1-15 July: …". */
const UNPARSED = new RegExp(
  `^(?:for \\w+ (?:day|week|month)s?|(?:before|after) ${DATE}|(?:in|during|throughout|for) (?:(?:the (?:whole|rest|month)|all) of )?(?:${MONTH}(?: 20\\d\\d)?|${RELATIVE_SPAN})|(?:(?:${STARTING}|${UNTIL}) [^,:]{0,20})?${RELATIVE_SPAN}[^,:]{0,25}|(?:${DAY}|${DATE}) ?[-–] ?${DATE})[,:] |, (?:${STARTING}|${UNTIL}) ${DATE}, `,
  "i",
);
/** Parts of the cheap prefilters in `PATTERNS`, which run on lower-case text. The full patterns take 0.1 s to compile. */
const LEAD = `(?:${STARTING}|between|${UNTIL}) (?:the |next |this )?`;
const NAMED_DATE = `(?:(?:end|start|beginning) of|month|year|${MONTH}|${WEEKDAY}|\\d\\d?[./]\\d|20\\d\\d\\b|${DAY}\\.? (?:of )?${MONTH})`;
const PATTERNS: [prefilter: RegExp, pattern: RegExp, replacement?: string][] = [
  [/^(?:new )?(?:policy|rule)\b[^:]{5,80}: /, LABEL, "$1: "],
  [new RegExp(`(?:^|[:.] |^(?:but|and|also|so),? )${LEAD}(?:\\d|${NAMED_DATE})`), OPENING],
  [new RegExp(`(?:${LEAD}|\\d\\w{0,2} (?:and )?(?:to|and) (?:the |next )?)${NAMED_DATE}`), CLOSING],
];
const UNPARSED_PREFILTER = new RegExp(`^for \\w+ (?:day|week|month)|${RELATIVE_SPAN}|\\b${MONTH}|20\\d\\d`, "i");
/** A date with no year is taken as past if it was at most this many days ago, and otherwise as its next occurrence. */
const RECENT_DAYS = { start: 62, end: 14 };
/** The verb "may" and a bare length of time, as in "takes 14 days", name none. */
const NAMES_TIME = new RegExp(
  `\\b(?:(?!may\\b)${MONTH}|(?:of|in|for|during|from|starting|until|till|through|before|after) may\\b|\\d\\d? may\\b|may \\d|${WEEKDAY}|to(?:day|morrow|night)|(?:this|next|the|(?:for|in) \\w+) (?:\\w+ )?(?:day|week|weekend|month|quarter|year)s?\\b|q[1-4]\\b|\\d\\d?(?:st|nd|rd|th)\\b|\\d\\d?(?:/|\\.\\d\\d?\\.)\\d|20\\d\\d\\b)`,
  "i",
);
const DAY_MILLISECONDS = 86_400_000;

/** Whether a statement has a time limit that cannot be parsed into a period. */
export function hasUnparsedPeriod(statement: string): boolean {
  return UNPARSED_PREFILTER.test(statement) && UNPARSED.test(statement) && withoutPeriod(statement) === statement;
}

/** Whether a text names a day, a month or another stretch of the calendar, outright or relative to when it was said. */
export function namesTime(text: string): boolean {
  return NAMES_TIME.test(text);
}

/** A statement without the words that give its period. */
export function withoutPeriod(statement: string): string {
  return PATTERNS.reduce(
    (text, [prefilter, pattern, replacement = ""]) =>
      prefilter.test(text.toLowerCase()) ? text.replace(pattern, replacement) : text,
    statement,
  );
}

/**
 * The period during which a statement says that it applies, in whole local days, with both ends included. Undefined if it has a
 * date that is ambiguous or cannot be parsed, such as 01/03/2027.
 */
export function periodIn(statement: string, saidAt: string): Period | undefined {
  const parts = PATTERNS.map(([prefilter, pattern]) =>
    prefilter.test(statement.toLowerCase()) ? pattern.exec(statement)?.groups : undefined,
  );
  const [from, until] = [parts.find((one) => one?.from)?.from, parts.map((one) => one?.to ?? one?.until).find(Boolean)];
  if (hasUnparsedPeriod(statement)) return undefined;
  const today = new Date(localDay(saidAt));
  const last = until && dayOf(until, "end", today);
  // In "from 1 to 15 March 2027", the start takes its month and year from the end.
  const first = from && (last ? startBefore(from, last, today) : dayOf(from, "start", today));
  if ((from && !first) || (until && !last)) return undefined;
  const edge = (day: Date | "" | undefined, side: "start" | "end"): string | null =>
    day ? edgeOfDay(day.toISOString().slice(0, 10), side) : null;
  return { starts_at: edge(first, "start"), ends_at: edge(last, "end") };
}

function startBefore(text: string, last: Date, today: Date): Date | undefined {
  const dated = /^\d{1,2}\D{0,2}$/.test(text) ? `${text} ${MONTHS[last.getUTCMonth()]}` : text;
  if (/20\d\d/.test(dated) || !new RegExp(MONTH, "i").test(dated)) return dayOf(dated, "start", today);
  const years = [last.getUTCFullYear(), last.getUTCFullYear() - 1];
  return years.map((year) => dayOf(`${dated} ${year}`, "start", today)).find((day) => day && day <= last);
}

/** Days are represented as UTC midnights, so that daylight saving does not affect the arithmetic. */
function dayOf(given: string, edge: "start" | "end", today: Date): Date | undefined {
  const text = given.toLowerCase();
  if (/^\d+[-./]\d/.test(text)) {
    const parsed = parseTime(text);
    return parsed ? new Date(parsed) : undefined;
  }
  const month = MONTHS.indexOf(new RegExp(`\\b${MONTH}`).exec(text)?.[0].slice(0, 3) ?? "");
  const year = Number(/20\d\d/.exec(text)?.[0] ?? 0);
  const atEnd = /\bend of/.test(text) || (edge === "end" && !/start|beginning/.test(text));
  if (month < 0) return relativeDay(text, atEnd, year, today);
  const day = Number(/\b\d{1,2}(?!\d)/.exec(text)?.[0] ?? 0);
  const inYear = (one: number): Date => new Date(day || !atEnd ? Date.UTC(one, month, day || 1) : Date.UTC(one, month + 1, 0));
  const years = year ? [year] : [-1, 0, 1].map((step) => today.getUTCFullYear() + step);
  const earliest = year ? 0 : today.getTime() - (text.includes("next") ? -1 : RECENT_DAYS[edge]) * DAY_MILLISECONDS;
  return years.map(inYear).find((date) => date.getUTCMonth() === month && date.getTime() >= earliest);
}

function relativeDay(text: string, atEnd: boolean, namedYear: number, today: Date): Date {
  const [year, month, step] = [namedYear || today.getUTCFullYear(), today.getUTCMonth(), Number(text.startsWith("next"))];
  if (text.endsWith("month")) return new Date(Date.UTC(year, month + step + Number(atEnd), Number(!atEnd)));
  if (text.endsWith("year") || namedYear) return new Date(Date.UTC(year + step + Number(atEnd), 0, Number(!atEnd)));
  const ahead = (WEEKDAYS.findIndex((name) => text.includes(name)) - today.getUTCDay() + 7) % 7;
  return new Date(today.getTime() + (ahead || 7 * step) * DAY_MILLISECONDS);
}
