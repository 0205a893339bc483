import { tryJson } from "../../../core/json.js";
import { type Follow, followSecrets } from "../../../core/redaction/echoes.js";
import { redact } from "../../../core/redaction/redact.js";
import { cleanValues } from "../../../core/redaction/sanitise.js";
import { unlessItFails } from "../../../core/unless-it-fails.js";
import { nestsTooDeeply, valueEnds } from "../messages/nesting.js";
import { roleName } from "../roles.js";
import type { ColumnMap } from "../table/columns.js";
import { csvOf } from "../table/rows.js";
import { tableIn } from "../table/table.js";

export interface Payload {
  text: string;
  extension: "json" | "jsonl" | "csv" | "txt";
}

/** A trace without its secrets, still in its own shape. JSON is redacted value by value, since escapes would hide secrets. */
export function redactPayload(raw: string, columns?: ColumnMap): Payload {
  const text = raw.trim();
  if (!/^[[{]/.test(text)) return redactedTable(raw, columns) ?? { text: redact(text), extension: "txt" };
  const document = redactedJson(text, followSecrets());
  if (document) return { text: document, extension: "json" };

  const bytes = Buffer.from(text);
  const ends = valueEnds([bytes]) ?? [];
  const [inValues, inLines] = [followSecrets(), followSecrets()];
  const values = ends.map((end, index) => redactedJson(bytes.toString("utf8", ends[index - 1] ?? 0, end), inValues));
  if (ends.at(-1) === bytes.length && values.every(Boolean)) return { text: values.join("\n"), extension: "jsonl" };

  const lines = text.split("\n").map((line) => ({ line, json: redactedJson(line, inLines) }));
  if (!lines.some(({ json }) => json)) return { text: redact(text), extension: "txt" };
  return { text: redactRuns(lines), extension: "jsonl" };
}

/**
 * Redacts a table cell by cell, since a mask could swallow a quote or separator. Mapped columns are saved under their standard
 * headings.
 */
function redactedTable(text: string, columns: ColumnMap | undefined): Payload | undefined {
  const table = unlessItFails(() => tableIn(text.replace(/^\ufeff/, ""), "", columns));
  if (!table) return undefined;
  const [follow, keys] = [followSecrets(), table.header.map(roleName)];
  const rows = [{ cells: table.header }, ...table.rows].map((row, at) => ({
    ...row,
    cells: row.cells.map((cell, index) => cleanValues(cell, at > 0 ? keys[index] : "", 0, follow)),
  }));
  return { text: csvOf(rows), extension: "csv" };
}

/** Lines that are not JSON are redacted together, since a private key runs over many. */
function redactRuns(lines: { line: string; json: string | undefined }[]): string {
  const pieces: string[] = [];
  let run: string[] = [];
  for (const { line, json } of [...lines, { line: "", json: "" }]) {
    if (json === undefined) run.push(line);
    else {
      pieces.push(...(run.length > 0 ? [redact(run.join("\n"))] : []), json);
      run = [];
    }
  }
  return pieces.join("\n");
}

function redactedJson(text: string, follow: Follow): string | undefined {
  const value = /^\s*[[{]/.test(text) && !nestsTooDeeply(text) ? tryJson(text) : undefined;
  return value === undefined ? undefined : JSON.stringify(cleanValues(value, "", 0, follow));
}
