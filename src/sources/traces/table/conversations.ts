import { LerimError } from "../../../core/errors.js";
import type { Turn } from "../../../core/session.js";
import { append } from "../../files.js";
import { otherFields } from "../fields.js";
import { byCustomer, deskTurns, forCustomer, inTimeOrder, isByCustomer, soleCustomer } from "../help-desk.js";
import { htmlText } from "../html.js";
import type { TraceContext } from "../reader.js";
import { roleName, speakerOf } from "../roles.js";
import type { Conversation } from "../shape.js";
import { labelledText } from "../shapes/labelled-text.js";
import { type Columns, columnsOf, type Field } from "./columns.js";
import type { Table } from "./table.js";

const YES = /^(?:true|yes|y|t|1|in|incoming|inbound|received)$/i;
const NO = /^(?:false|no|n|f|0|out|outgoing|outbound|sent)$/i;
const HTML = /^<(?:p|div|span|html|body)\b|<br\s*\/?>/i;
const ROUNDED_NUMBER = /^\d[.,]\d+E\+\d+$/i;
const DAY_OR_MONTH_FIRST = /^(\d{1,2})([-/])(\d{1,2})\2(\d{4})\b/;

/** A row with its cells under the names of their fields. An empty cell is undefined. */
interface Entry extends Partial<Record<Field, string>> {
  at: string | null;
  cells: string[];
}

type Ticket = Pick<Entry, "session" | "customer" | "requester" | "description">;

/** The conversations in a table that has a row for each message, or a row for each ticket. */
export function tableConversations(table: Table, reader: TraceContext): Conversation[] {
  const columns = columnsOf(table.header);
  const entries = entriesOf(table, columns, reader);
  const others = table.header.flatMap((heading, index) => {
    const isRead = Object.values(columns).includes(index) || columns.sides.some((side) => side.index === index);
    return isRead || heading === "" ? [] : [{ key: roleName(heading), index }];
  });
  const extras = ({ cells }: Entry) =>
    otherFields(Object.fromEntries(others.map(({ key, index }) => [key, cells[index]])), new Set());
  if (columns.text === undefined) {
    const tickets = grouped(entries, (entry) => entry.session ?? entry.id ?? entry);
    return tickets
      .flatMap((rows) => byCustomer(rows, (row) => row.customer ?? row.author_id))
      .map((rows) => ({
        ...headerOf(rows),
        id: rows[0]?.session ?? rows[0]?.id,
        metadata: forCustomer(rows[0]?.customer ?? rows[0]?.author_id, rows[0] && extras(rows[0])),
        turns: rows.flatMap((row) => ticketTurns(row, columns, reader)),
      }));
  }

  // Where cells were merged, only a ticket's first row has its number.
  let session: string | undefined;
  const ticketOf = (entry: Entry): string | undefined => {
    session = entry.session ?? session;
    return session ?? entry.customer;
  };
  const writer = (row: Entry): string | undefined =>
    row.author_id && row.role && messageTurns(row, {}, reader).some((turn) => isByCustomer(turn, reader))
      ? row.author_id
      : undefined;
  const tickets = grouped(entries, ticketOf).flatMap((rows) =>
    byCustomer(rows, rows.some((row) => row.customer) ? (row) => row.customer : writer),
  );
  return tickets.map((rows) => {
    const [ticket, ordered] = [ticketFields(rows), inTimeOrder(rows, ({ at }) => at)];
    const said = ordered.map((row) => ({ row, turns: messageTurns(row, ticket, reader) }));
    const authors = said.flatMap(({ row, turns }) => turns.map((turn) => ({ turn, id: row.author_id })));
    const opening = reader
      .say({ role: "requester", text: plain(ticket.description) })
      .filter(({ text }) => text !== authors[0]?.turn.text);
    return {
      ...headerOf(ordered),
      id: ticket.session,
      metadata: forCustomer(ticket.customer ?? soleCustomer(authors)),
      turns: [
        ...opening,
        ...said.flatMap(({ row, turns }) => turns.map((turn) => ({ ...turn, metadata: { ...extras(row), ...turn.metadata } }))),
      ],
    };
  });
}

function entriesOf({ header, rows }: Table, columns: Columns, reader: TraceContext): Entry[] {
  const { sides, clock, ...fields } = columns;
  const places = Object.entries(fields).filter((place): place is [Field, number] => place[1] !== undefined);
  const needed = Math.max(columns.text ?? columns.description ?? 0, columns.role ?? 0);
  const whole = rows.filter(({ line, cells, damaged }) => {
    const isHeader = cells.every((cell, index) => cell.toLowerCase() === header[index]?.toLowerCase());
    if (isHeader || !cells.some(Boolean)) return false;
    const fits = !damaged && cells.length > needed && !cells.slice(header.length).some(Boolean);
    const fault = damaged ? "has a quote that is not closed" : `has ${cells.length} cells under ${header.length} headings`;
    if (!fits) reader.warn("invalid_row", `Line ${line} ${fault}, and was skipped.`);
    return fits;
  });
  const timeOf = (cells: string[]): string =>
    [columns.time, clock]
      .map((index) => cells[index ?? -1] ?? "")
      .join(" ")
      .trim();
  const yearFirst = dateOrderOf(whole.map(({ cells }) => timeOf(cells)));
  return whole.map(({ line, cells }) => {
    const named = places.flatMap(([field, index]) => (cells[index]?.trim() ? [[field, cells[index].trim()]] : []));
    const entry: Entry = {
      ...Object.fromEntries(named),
      cells,
      at: reader.time(fromSerial(timeOf(cells)) ?? yearFirst(timeOf(cells))),
    };
    for (const field of ["session", "customer", "author_id"] as const) if (entry[field]) entry[field] = idOf(entry[field], line);
    return entry;
  });
}

/** Returns a converter to year-first dates. A column uses one format, so any day above 12 shows whether day or month is first. */
function dateOrderOf(times: string[]): (time: string) => string {
  const isPast12 = (group: number): boolean => times.some((time) => Number(DAY_OR_MONTH_FIRST.exec(time)?.[group]) > 12);
  const [dayFirst, monthFirst] = [isPast12(1), isPast12(3)];
  return (time) => (dayFirst === monthFirst ? time : time.replace(DAY_OR_MONTH_FIRST, dayFirst ? "$4-$3-$1" : "$4-$1-$3"));
}

/** Converts a spreadsheet's serial date, a count of days in which 25,569 is 1970-01-01, to Unix seconds. */
function fromSerial(time: string): number | undefined {
  return /^\d{5}(?:[.,]\d+)?$/.test(time) ? Math.round((Number(time.replace(",", ".")) - 25_569) * 86_400) : undefined;
}

/** Undoes a spreadsheet's number formatting of an id. A rounded id such as 1.2E+15 is refused, since several may share it. */
function idOf(cell: string, line: number): string {
  if (!ROUNDED_NUMBER.test(cell)) return cell.replace(/^(\d+)[.,]0$/, "$1");
  const remedy = "Export it again, and give that column the format Text before you save it.";
  throw new LerimError("input_invalid", `Line ${line} has the id ${cell}, which a spreadsheet has rounded. ${remedy}`);
}

function grouped(entries: Entry[], keyOf: (entry: Entry) => unknown): Entry[][] {
  const groups = new Map<unknown, Entry[]>();
  for (const entry of entries) append(groups, keyOf(entry), entry);
  return [...groups.values()];
}

/** The ticket-level fields, each from the first row that has it. */
function ticketFields(rows: Entry[]): Ticket {
  const first = (field: Field): string | undefined => rows.find((row) => row[field])?.[field];
  return {
    session: first("session"),
    customer: first("customer"),
    requester: first("requester"),
    description: first("description"),
  };
}

function headerOf(rows: Entry[]): Pick<Conversation, "title" | "startedAt"> {
  return { title: rows.find(({ title }) => title)?.title, startedAt: rows[0]?.at };
}

function messageTurns(row: Entry, ticket: Ticket, reader: TraceContext): Turn[] {
  const isPrivate = YES.test(row.private ?? "") || NO.test(row.public ?? "");
  const said = { text: plain(row.text), at: row.at, author: row.author ?? row.author_id, isPrivate };
  const name = roleName(row.role ?? said.author ?? "");
  const metadata = { ...(row.author && row.role && { name: row.author }), ...(isPrivate && { private: true }) };
  const mapped = [row.author, row.author_id, row.role].find((one) => one && reader.roleMap.has(roleName(one)));
  if (mapped) return reader.say({ ...said, role: mapped, metadata });
  // Help desks call a prospective customer a lead.
  if (name === "lead") return deskTurns({ ...said, party: "customer" }, reader);
  if (row.role && speakerOf(name)) return reader.say({ ...said, role: name, metadata });

  // Authors choose their own display names, so the help desk's requester and direction fields take precedence over the name.
  const isRequester = (row.author_id && row.author_id === ticket.customer) || (row.author && row.author === ticket.requester);
  if (isRequester || YES.test(row.incoming ?? "")) return deskTurns({ ...said, party: "customer" }, reader);
  if (NO.test(row.incoming ?? "")) return deskTurns({ ...said, party: isPrivate ? "staff" : "bot", role: "agent" }, reader);
  return speakerOf(name)
    ? reader.say({ ...said, role: name, metadata })
    : deskTurns({ ...said, author: row.role ?? said.author, party: "unknown" }, reader);
}

function ticketTurns({ description, transcript = "", cells, at }: Entry, { sides }: Columns, reader: TraceContext): Turn[] {
  const [chat] = labelledText.read(transcript.split("\n"), reader);
  return [
    ...reader.say({ role: "requester", text: plain(description), at }),
    ...(chat?.turns.map((turn) => ({ ...turn, at: turn.at ?? at })) ??
      deskTurns({ party: "unknown", text: transcript, at }, reader)),
    ...sides.flatMap(({ index, role }) => reader.say({ role, text: plain(cells[index]), at })),
  ];
}

function plain(cell = ""): string {
  return HTML.test(cell) ? htmlText(cell).trim() : cell;
}
