import { LerimError } from "../../../core/errors.js";
import { redact } from "../../../core/redaction/redact.js";
import { shorten } from "../../../core/text.js";
import { opensWithSpeaker } from "../roles.js";
import { areClear, COLUMNS_REMEDY, type ColumnMap, columnsOf, renamed } from "./columns.js";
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
  /** Those below the header. */
  rows: Row[];
}

interface Sample {
  delimiter: string;
  rows: Row[];
}

/**
 * The table in CSV or TSV text, found by its header: the first row whose headings say what was said and by whom.
 * Undefined for other text. A table without such a row is refused, since as prose it would pass for one person's words.
 */
export function tableIn(raw: string, name: string, named: ColumnMap = new Map()): Table | undefined {
  const text = raw.replace(/\r\n?/g, "\n");
  const head = Buffer.from(text.slice(0, SAMPLE_CHARACTERS));
  const samples = DELIMITERS.map((delimiter) => ({ delimiter, rows: rowsOf(head, delimiter, SAMPLE_ROWS) }));
  const isTableFile = TABLE_FILE.test(name);
  // A profile's columns are for some of its tables, so the usual headings are still tried.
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
  return headings !== undefined && areClear(columnsOf(headings));
}

/** A chat in which somebody pasted a table is still a chat. Only a title, with no speaker's label, may stand above one. */
function isAllTable(rows: Row[], header: number): boolean {
  const above = filled(rows.slice(0, header));
  const below = filled(rows.slice(header + 1));
  const fitting = below.filter(({ cells }) => cells.length === rows[header]?.cells.length);
  return above.length <= TITLE_ROWS && !above.some(({ cells }) => isSpoken(cells.join())) && fitting.length * 2 > below.length;
}

/** The first row of short names that has rows of its own width below it. Without a file name to go by, it takes more to be sure. */
function headingsIn({ rows, delimiter }: Sample, isTableFile: boolean): string[] {
  // Bars alone are more likely a table within a note in Markdown.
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
