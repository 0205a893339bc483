import { OWNS_IT } from "../../../text/paste/cues.js";
import { fencedLines } from "../fences.js";
import { type Label, withPastes } from "../pasted-labels.js";
import type { TraceContext } from "../reader.js";
import { exactSpeaker, roleName, speakerOf } from "../roles.js";
import type { TextShape } from "../shape.js";

const STAMP = String.raw`(?:[[(](?<stamp>(?<=\[)[^\]]{4,40}|(?<=\() ?\d[^)]{1,39})[\])]|(?<bare>\d{1,4}[-/.:]\d[\d\-/.:T +Z,]{1,32}(?:[AP]M|UTC)?))[ \-|]{0,3}`;
const NAME = String.raw`(?<name>\p{L}[\p{L}\p{N} _.'-]{0,39}?)(?: said)?(?: ?[([](?<aside>[^)\]]{1,60})[)\]])?`;

/** The styles of speaker label. A file is assumed to use one, so a label in another style is part of a message. */
const STYLES = [
  String.raw`#{1,4} (?:\p{Extended_Pictographic}\S{0,6} )?\*{0,2}${NAME}:?\*{0,2}:?\s*$`,
  String.raw`(?:[->] )?(?:${STAMP})?(?:\*\*|__)${NAME}(?::(?:\*\*|__)|(?:\*\*|__)(?: \((?<after>[^)]{1,40})\))?(?::|\s*$))`,
  String.raw`(?:- )?(?:${STAMP})?${NAME}[:：](?:\s|$|(?<=：))`,
  String.raw`(?:${STAMP})?[<[]${NAME}[>\]]:?(?:\s|$)`,
  // A name and a time on a line of their own, as chat windows show them.
  String.raw`(?<name>\p{L}[\p{L}\p{N} _.'-]{0,39}?)(?: [([]| {2,}|, | - )(?<after>(?:\p{L}{3},? )?[\d/.,\- ]{0,14}\d:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?)(?: [\w/+-]{1,30})?[)\]]?:?\s*$`,
].map((style) => new RegExp(`^${style}`, "u"));

// These role names are more often a heading inside a message than a speaker's label.
const ALSO_HEADINGS =
  /^(?:action|observation|environment|function|model|owner|contact|client|support|editor|lead|approver|cursor)$/;
/** A chat program's own line, as in `(09:00) *** Ann joined the chat ***`. */
const NOTICE = new RegExp(String.raw`^${STAMP}(?=\*{3} .* \*{3}\s*$)`, "u");
const SPOKEN = /[.!?…。！？]$|^(?:\S+ ){4}/;
const LABEL_CHARACTERS = 240;
const LOG_LEVEL = /^(?:trace|debug|info|warn|warning|error|fatal)$/;
/** Words that a person uses as headings within their own message, as in `Expected:`. */
const OWN_HEADING =
  /(?:^|_)(?:why|reason|because|cause|context|background|example|e_g|steps?|expected|actual|fix|summary|status|update|edit|todo|task|goal|plan|next|question|problem|impact|timeline|scope|caveat|exception|warning|correction|clarification|also|first|second|finally|p_?s|n_?b|fyi|btw|tl_?dr|again|always|never|do|don_t|option|priority|deadline)s?(?:_|$)/;
const PHRASE_WORDS = /^(?:the|an?|to|for|from|of|per|as|by|with|new|affected|ask|tell|dear|hi|hello|me|you)$/;

/** Text or Markdown in which each message starts with its speaker: `User:`, `**Agent:**`, `## Assistant`, `[10:00] Ann:`. */
export const labelledText: TextShape = {
  id: "labelled-text",
  read(lines, reader) {
    const fenced = fencedLines(lines);
    const candidates = STYLES.map((style) => {
      const all = lines.flatMap((line, index) => (fenced[index] ? [] : labelIn(line, index, style, reader)));
      const found = speakersAmong(all, reader);
      return { all, found: found.length > 1 ? found : (namedSpeakers(all, lines) ?? found) };
    });
    const [chosen] = candidates
      .filter(({ found }) => found.length > 1 || found[0]?.line === 0)
      .sort(({ found: a }, { found: b }) => Number(b.length > 1) - Number(a.length > 1) || (a[0]?.line ?? 0) - (b[0]?.line ?? 0));
    if (!chosen) return [];
    const notices = lines.flatMap((text, line): Label[] => {
      const stamp = NOTICE.exec(text.slice(0, LABEL_CHARACTERS));
      return stamp && !fenced[line] ? [{ line, length: stamp[0].length, role: "system", time: stamp.groups?.stamp }] : [];
    });
    const speakers = withPastes(withUnknownLabels(chosen.found, chosen.all, lines, reader), lines, reader);
    const labels = [...speakers, ...notices].sort((a, b) => a.line - b.line);
    if (!labels[0]) return [];

    const preamble = lines.slice(0, labels[0].line).join("\n").trim();
    const title = /^# (.+)/.exec(preamble)?.[1];
    const turns = labels.flatMap(({ line, length, role, name, time, unknown }, index) => {
      const text = lines
        .slice(line, labels[index + 1]?.line)
        .join("\n")
        .slice(length)
        .trim()
        .replace(/\n(?:---|\*\*\*|\* \* \*)$/, "");
      const hasDate = /\d{4}|\d[-/.]\d+[-/.]\d/.test(time ?? "");
      // An unknown name may be a customer's, so its turn is unvouched and cannot pass for the agent's statement of fact.
      const unvouched = unknown || !speakerOf(reader.roleMap.get(role) ?? role);
      return reader.say({
        role,
        text,
        at: hasDate ? reader.time(time) : null,
        metadata: { ...(name && { name }), ...(time && !hasDate && { time }), ...(unvouched && { unvouched }) },
      });
    });
    const notes = reader.say({ role: "system", text: preamble.replace(/^# .+/, "") });
    return [{ title, turns: [...notes, ...turns] }];
  },
};

function labelIn(line: string, index: number, style: RegExp, reader: TraceContext): Label[] {
  const match = style.exec(line.slice(0, LABEL_CHARACTERS).replace(/\p{Zs}/gu, " "));
  if (!match?.groups) return [];
  const { stamp, bare, name = "", aside = "", after } = match.groups;
  const time = stamp ?? bare ?? after ?? (/\d:\d\d|\d{4}/.test(aside) && /^\d|\d:\d\d/.test(aside) ? aside : undefined);
  const asideIsRole = !isRole(roleName(name), reader) && isRole(roleName(aside), reader);
  return [
    { line: index, length: match[0].length, time, ...(asideIsRole ? { role: roleName(aside), name } : { role: roleName(name) }) },
  ];
}

/** The labels that name a speaker: known roles, labels with a time, and a name that alternates with the only known role. */
function speakersAmong(labels: Label[], reader: TraceContext): Label[] {
  const namesRole = ({ role, line }: Label) =>
    isRole(role, reader) && (line === 0 || !ALSO_HEADINGS.test(role) || reader.roleMap.has(role));
  // If the known roles have no times, a label with a time is from a pasted log.
  const isTimed = labels.filter(namesRole).every(({ time }) => time);
  const speakers = labels.filter((label) => namesRole(label) || (isTimed && label.time && !LOG_LEVEL.test(label.role)));
  const roles = new Set(speakers.map(({ role }) => role));
  if (roles.size !== 1) return speakers;
  // A conversation needs two speakers, so the second is the label that is most often next to the known one.
  const counts = new Map<string, number>();
  for (const [index, { role }] of labels.entries()) {
    if (!roles.has(role) && roles.has(labels[index + 1]?.role ?? labels[index - 1]?.role ?? ""))
      counts.set(role, (counts.get(role) ?? 0) + 1);
  }
  const [partner, count = 0] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  const takesTurns = count > 1 || (labels.length === 2 && labels[0]?.line === 0 && partner === labels[0].role);
  return labels.filter(({ role }) => roles.has(role) || (takesTurns && role === partner));
}

/** The labels of a chat that uses names and no roles. Unlike the keys of a `Key: value` note, they mostly introduce sentences. */
function namedSpeakers(labels: Label[], lines: string[]): Label[] | undefined {
  const names = labels.filter(({ role }) => !isHeading(role) && !ALSO_HEADINGS.test(role) && !LOG_LEVEL.test(role));
  const spoken = names.filter(({ line, length }) => SPOKEN.test(lines[line]?.slice(length).trim() ?? ""));
  const speakers = new Set(names.map(({ role }) => role)).size;
  const isChat = speakers < names.length || (names[0]?.line === 0 && names.length === lines.filter((line) => line.trim()).length);
  return speakers > 1 && isChat && spoken.length * 2 > names.length ? names : undefined;
}

function isHeading(role: string): boolean {
  const words = role.split("_");
  return (
    OWN_HEADING.test(role) || OWNS_IT.test(words.join(" ")) || words.length > 3 || words.some((word) => PHRASE_WORDS.test(word))
  );
}

/**
 * Adds unknown labels inside a person's message, such as `Scraper:`, to the speakers' labels. Otherwise the text after them would
 * count as that person's words.
 */
function withUnknownLabels(speakers: Label[], all: Label[], lines: string[], reader: TraceContext): Label[] {
  const known = new Set(speakers);
  let isPersons = false;
  return all.flatMap((label): Label[] => {
    const { role, line, length } = label;
    if (known.has(label)) {
      isPersons = speakerOf(reader.roleMap.get(role) ?? role) === "user";
      return [label];
    }
    const hasText = (lines[line] ?? "").slice(length).trim() !== "" && !lines[line]?.startsWith("- ");
    return isPersons && hasText && !isHeading(role) && !label.time && !LOG_LEVEL.test(role) ? [{ ...label, unknown: true }] : [];
  });
}

/** Whether a name is a role, alone, numbered or with a qualifier: `Agent 2` and `Team lead`, but not `Note to customer`. */
function isRole(name: string, reader: TraceContext): boolean {
  if (reader.roleMap.has(name) || exactSpeaker(name)) return true;
  const words = name.split("_").filter((word) => !/^\d+$/.test(word));
  const last = words.at(-1) ?? "";
  const isPhrase = words.length > 3 || words.some((word) => PHRASE_WORDS.test(word));
  return (
    !isPhrase &&
    exactSpeaker(last) !== undefined &&
    (last === "lead" || !ALSO_HEADINGS.test(last)) &&
    !/^(?:tool|system)$/.test(last)
  );
}
