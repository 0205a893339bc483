import { CsvError, type Options, parse } from "csv-parse/sync";

const LINE_FEED = 10;
const OPTIONS: Options = { record_delimiter: "\n", relax_column_count: true, trim: true };

/** A row of delimited text. One whose quotes do not pair is `damaged`, and its one cell is the line as it stood. */
export interface Row {
  line: number;
  cells: string[];
  damaged?: true;
}

/** Parses up to `most` rows of CSV with LF line ends. After a row that does not parse, it resumes at that row's second line. */
export function rowsOf(bytes: Buffer, delimiter: string, most = Infinity): Row[] {
  const rows: Row[] = [];
  let [offset, line] = [0, 1];
  while (offset < bytes.length && rows.length < most) {
    const [start, firstLine] = [offset, line];
    const on_record: Options["on_record"] = (cells, read) => {
      rows.push({ line, cells });
      [offset, line] = [start + read.bytes, firstLine + read.lines];
      return null;
    };
    const to = most === Infinity ? undefined : most - rows.length;
    if (parsed(bytes.subarray(start), { delimiter, on_record, to })) break;

    const feed = bytes.indexOf(LINE_FEED, offset);
    const text = bytes.subarray(offset, feed < 0 ? undefined : feed);
    // A quote within a cell that is not quoted, as in 12" lamp, breaks RFC 4180 but is no damage.
    const [cells] = parsed(text, { delimiter, relax_quotes: true }) ?? [];
    rows.push(cells ? { line, cells } : { line, cells: [text.toString()], damaged: true });
    [offset, line] = [offset + text.length + 1, line + 1];
  }
  return rows;
}

/** CSV that reads back as these rows. */
export function csvOf(rows: Pick<Row, "cells" | "damaged">[]): string {
  const quoted = (cell: string): string => `"${cell.replaceAll('"', '""')}"`;
  return rows.map(({ cells, damaged }) => (damaged ? quoted(cells.join()).slice(0, -1) : cells.map(quoted).join())).join("\n");
}

function parsed(bytes: Buffer, options: Options): string[][] | undefined {
  try {
    return parse(bytes, { ...OPTIONS, ...options });
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
}
