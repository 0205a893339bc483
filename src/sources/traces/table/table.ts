import { LerimError } from "../../../core/errors.js";
import { redact } from "../../../core/redaction/redact.js";
import { shorten } from "../../../core/text.js";
import { opensWithSpeaker } from "../roles.js";
import { COLUMNS_REMEDY, type ColumnMap, columnsOf, hasTextAndSpeaker, renamed } from "./columns.js";
import { type Row, rowsOf } from "./rows.js";

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_ROWS = 30;
const SAMPLE_CHARACTERS = 256 * 1024;
const TITLE_ROWS = 10;
const LISTED_HEADINGS = 30;
const HEADING = /^(?=.*\p{L})[\p{L}\p{M}\p{N} _.#()/-]{1,40}(?<!\.)$/u;

export const TABLE_FILE = /\.(?:csv|tsv)$/i;

export interface Table {
  header: string[];
  /** The rows below the header. */
  rows: Row[];
}

interface Sample {
  delimiter: string;
  rows: Row[];
}

/**
 * Finds the table in CSV or TSV text by its header: the first row with text and speaker columns. Undefined if the text is not a
 * table. A table with no such header is refused, since read as prose it would all count as one person's words.
 */
export function tableIn(raw: string, name: string, named: ColumnMap = new Map()): Table | undefined {
  const text = raw.replace(/\r\n?/g, "\n");
  const head = Buffer.from(text.slice(0, SAMPLE_CHARACTERS));
  const samples = DELIMITERS.map((delimiter) => ({ delimiter, rows: rowsOf(head, delimiter, SAMPLE_ROWS) }));
  const isTableFile = TABLE_FILE.test(name);
  // A profile's column mapping may apply to only some of its tables, so also try the standard headings.
  for (const names of [named, new Map()]) {
    for (const { delimiter, rows } of samples) {
      const at = rows.findIndex(({ cells }) => isHeader(renamed(cells, names)));
      const header = renamed(rows[at]?.cells ?? [], names);
      if (at < 0 || !header || !(isTableFile || isAllTable(rows, at))) continue;
      return { header, rows: rowsOf(Buffer.from(text), delimiter).slice(at + 1) };
    }
  }
  const headings = samples.map((sample) => headingsIn(sample, isTableFile)).sort((a, b) => b.length - a.length)[0] ?? [];
  if (headings.length === 0 && !isTableFile) return undefined;
  const listed = headings.slice(0, LISTED_HEADINGS).map((heading) => shorten(redact(heading), 40));
  const seen =
    listed.length > 0
      ? `Its headings are: ${listed.join(", ")}. ${COLUMNS_REMEDY}`
      : "Add a row of headings, such as: ticket_id,role,text";
  throw new LerimError(
    "input_invalid",
    `${name} is a table, but it is unclear which columns hold the text and its speaker. ${seen}`,
  );
}

function isHeader(headings: string[] | undefined): boolean {
  return headings !== undefined && hasTextAndSpeaker(columnsOf(headings));
}

/** Whether the text is a table as a whole, and not a chat with a pasted table: only title lines may come before the header. */
function isAllTable(rows: Row[], header: number): boolean {
  const above = filled(rows.slice(0, header));
  const below = filled(rows.slice(header + 1));
  const fitting = below.filter(({ cells }) => cells.length === rows[header]?.cells.length);
  return above.length <= TITLE_ROWS && !above.some(({ cells }) => isSpoken(cells.join())) && fitting.length * 2 > below.length;
}

/**
 * A likely header, for the error message: the first row of short names with rows of the same width below it. Without a .csv or
 * .tsv file name, three columns are required.
 */
function headingsIn({ rows, delimiter }: Sample, isTableFile: boolean): string[] {
  // Outside a table file, `|` more likely marks a Markdown table within a note.
  if (delimiter === "|" && !isTableFile) return [];
  const least = isTableFile ? 2 : 3;
  const at = rows.findIndex(
    ({ cells }, index) =>
      cells.filter(Boolean).length >= least &&
      cells.every((cell) => cell === "" || (HEADING.test(cell) && cell.split(" ").length <= 4)) &&
      isAllTable(rows, index),
  );
  return rows[at]?.cells.filter(Boolean) ?? [];
}

/** A line with a speaker's label, which may follow a time. */
function isSpoken(line: string): boolean {
  return opensWithSpeaker(line) || /^[[(]?\d[^a-z]{3,30}(?:[ap]m)?[\])]?[ |-]*\p{L}[^:]{0,40}: /iu.test(line);
}

function filled(rows: Row[]): Row[] {
  return rows.filter(({ cells }) => cells.some(Boolean));
}
