import type { Profile } from "../../../core/config/profile.js";
import { LerimError } from "../../../core/errors.js";
import { exactSpeaker, roleName } from "../roles.js";

/** The headings under which help desks export each field, in order of precedence. */
const HEADINGS = {
  session: `session_id ticket_id ticket_number ticket_no ticket conversation_id conversation_number chat_id thread_id case_id
    case_number issue_key dialogue_id dialog_id conv_id conversation session case`,
  role: `role author_role author_type sender_role sender_type speaker_role speaker_type user_role user_type actor_role actor_type
    participant_type created_by_type from_type speaker actor`,
  text: `text body_text plain_body message_text message_body message_content comment_text comment_body body content message comment
    utterance html_body`,
  time: `timestamp created_at created created_time created_date created_on sent_at sent date_time datetime message_time date time`,
  customer: "customer_id requester_id contact_id end_user_id visitor_id client_id",
  author: "author author_name sender sender_name from from_name created_by participant name user",
  author_id: "author_id sender_id user_id",
  requester: "requester requester_name customer_name contact_name visitor_name customer",
  incoming: "incoming inbound is_incoming is_inbound direction message_type",
  private: "private is_private internal is_internal",
  public: "public is_public",
  title: "title subject ticket_subject",
  description: "description description_text ticket_description",
  transcript: "transcript chat_transcript conversation_transcript",
  id: "id",
};
/** What `--columns` can name. */
const NAMEABLE = ["session", "role", "text", "time", "customer"] as const;
const SIDES = new Map([
  ...["question", "prompt", "input", "query"].map((heading) => [heading, "user"] as const),
  ...["answer", "response", "output", "completion", "resolution"].map((heading) => [heading, "assistant"] as const),
]);
const SAID_BY = /^(.+)_(?:message|reply|response|note|comment|question|answer|query|text|said)s?$/;

export type Field = keyof typeof HEADINGS;

/** The heading that the user gave for a field. */
export type ColumnMap = ReadonlyMap<Field, string>;

/** Where a table has each field. */
export interface Columns extends Partial<Record<Field, number>> {
  /** The time of day, where `time` has only the date. */
  clock?: number;
  /** In a table with one row per ticket, the columns that hold one role's words, such as `agent_reply`. */
  sides: { index: number; role: string }[];
}

const NAMES = Object.entries(HEADINGS).map(([field, list]) => [field as Field, list.split(/\s+/)] as const);

export const COLUMNS_REMEDY = "Name them, as in: --columns session=Ticket,role=Who,text=Message,time=Sent,customer=Account";

/** The profile's column mappings, overridden by those in `typed`, which has the form `field=heading,field=heading`. */
export function columnMapOf({ columns = {} }: Pick<Profile, "columns">, typed = ""): ColumnMap {
  const pairs = [...Object.entries(columns).map((pair) => pair.join("=")), ...typed.split(/,(?=[^,=]*=)/)].filter((pair) =>
    pair.trim(),
  );
  return new Map(
    pairs.map((pair) => {
      const [name = "", ...heading] = pair.split("=");
      const field = NAMEABLE.find((known) => known === name.trim().toLowerCase());
      if (field && heading.join("").trim()) return [field, heading.join("=").trim()];
      const remedy = `Write FIELD=HEADING, where FIELD is one of: ${NAMEABLE.join(", ")}.`;
      throw new LerimError("usage", `"${pair.trim()}" does not name a column. ${remedy}`);
    }),
  );
}

/** The header row with each user-mapped heading replaced by the standard one. Undefined if a mapped heading is missing. */
export function renamed(row: string[], named: ColumnMap): string[] | undefined {
  const headings = [...row];
  for (const [field, heading] of named) {
    const index = row.findIndex((cell) => roleName(cell) === roleName(heading));
    const usual = HEADINGS[field].split(" ", 1)[0] ?? field;
    if (index < 0) return undefined;
    const namesake = headings.findIndex((cell) => roleName(cell) === usual);
    if (namesake >= 0) headings[namesake] = `other_${usual}`;
    headings[index] = usual;
  }
  return headings;
}

export function columnsOf(header: string[]): Columns {
  const keys = header.map((heading) => keyOf(heading));
  const indexOf = (names: readonly string[]): number | undefined =>
    names.map((name) => keys.indexOf(name.replaceAll("_", ""))).find((index) => index >= 0);
  const columns: Columns = { ...Object.fromEntries(NAMES.map(([field, names]) => [field, indexOf(names)])), sides: [] };
  if (columns.time === indexOf(["date"])) columns.clock = indexOf(["time"]);
  if (columns.text !== undefined && namesSpeaker(columns)) return columns;
  const sides = header.flatMap((heading, index) => {
    const name = roleName(heading);
    const speaker = SAID_BY.exec(name)?.[1] ?? "";
    const role = exactSpeaker(speaker) ? speaker : SIDES.get(name);
    return role ? [{ index, role }] : [];
  });
  return { ...columns, sides };
}

/** Whether the columns are enough to identify the text and its speaker. */
export function hasTextAndSpeaker(columns: Columns): boolean {
  const { text, description, transcript, sides, session, id, title } = columns;
  const isOfTickets =
    (description ?? transcript) !== undefined && (session ?? (title !== undefined ? id : undefined)) !== undefined;
  return text === undefined ? isOfTickets || sides.length > (session === undefined ? 1 : 0) : namesSpeaker(columns);
}

function namesSpeaker({ role, author, author_id, incoming }: Columns): boolean {
  return (role ?? author ?? author_id ?? incoming) !== undefined;
}

/** Normalises a heading's case and spacing, and drops a note in brackets: `Created at (UTC)` becomes `createdat`. */
function keyOf(heading: string): string {
  return heading.length > 80 ? "" : roleName(heading.replace(/[([].*[)\]]\s*$/, "")).replaceAll("_", "");
}
