import type { Environment } from "../core/environment.js";
import { LerimError, messageOf, type Warning } from "../core/errors.js";
import { asObject, tryJson } from "../core/json.js";
import { escapeControls } from "../core/text.js";
import { VERSION } from "../core/version.js";
import { rowsOfCustomer } from "../forget/customers.js";
import type { Inbox } from "../ingest/inbox/inbox.js";
import { inboxOf } from "../ingest/inbox/open.js";
import { fileChunks, splitLines } from "../sources/json-lines.js";
import type { Manifest } from "../sources/traces/submissions/manifest.js";
import { redactPayload } from "../sources/traces/submissions/redact-payload.js";
import { UNFINISHED_STATUSES } from "../store/queue/submissions.js";
import type { Store } from "../store/store.js";
import { EXPORT_FORMAT } from "../store/transfer/export-format.js";
import { type ExportRow, exportRows, exportSome } from "../store/transfer/export-rows.js";
import type { Entry } from "./import-lines.js";
import { exportedPauses } from "./safeguards.js";

/** The lines of an export. The output is deterministic for a given store. */
export async function* exportLines(store: Store, dataDir: string, env: Environment): AsyncGenerator<string> {
  yield line({ type: "lerim-export", format: EXPORT_FORMAT, version: VERSION, ...exportedPauses(env) });
  for await (const row of exportRows(store)) yield line(row);
  for await (const row of submissionRows(inboxOf(store, dataDir), [])) yield line(row);
  yield line({ type: "end" });
}

/** The export of one customer's data. It includes submissions only if they are not yet imported and involve no other customer. */
export async function* customerRows(store: Store, dataDir: string, userId: string, scopes?: string[]): AsyncGenerator<ExportRow> {
  yield { type: "lerim-export", format: EXPORT_FORMAT, version: VERSION };
  yield* exportSome(store, await rowsOfCustomer(store, userId, scopes));
  const inbox = inboxOf(store, dataDir);
  for (const status of UNFINISHED_STATUSES) {
    const waiting = await inbox.list({ scopes, status });
    yield* submissionRows(
      inbox,
      [],
      waiting.filter(({ user_id, user_ids = [null] }) => user_id === userId || user_ids.every((id) => id === userId)),
    );
  }
  yield { type: "end" };
}

export async function* asLines(rows: AsyncIterable<ExportRow>): AsyncGenerator<string> {
  for await (const row of rows) yield line(row);
}

export async function* submissionRows(inbox: Inbox, warnings: Warning[], only?: Manifest[]): AsyncGenerator<ExportRow> {
  for (const saved of only ?? (await inbox.list({}, warnings))) {
    const { trace_path, manifest_path: _path, retry_command: _command, ...manifest } = saved;
    const payload = await inbox.payload(saved).catch((error) => {
      if (error.code === "store_unavailable") throw error;
      warnings.push({ code: "unreadable", message: messageOf(error), path: trace_path });
    });
    if (payload !== undefined)
      yield { type: "submission", path: inbox.nameOf(saved), manifest, payload: redactPayload(payload).text };
  }
}

/** The entries of an export file. Unreadable lines and a missing end line are reported in `problems`. */
export function* readExport(path: string, name: string, problems: string[]): Generator<Entry> {
  const warnings: Warning[] = [];
  let last: unknown;
  for (const { bytes, line } of splitLines(fileChunks(path), { warnings })) {
    const text = bytes.toString().trim();
    if (text === "") continue;
    const value = tryJson(text);
    if (last === undefined && asObject(value).type !== "lerim-export") break;
    last = asObject(value).type ?? last;
    if (value === undefined) problems.push(`Line ${line} is not JSON and was skipped.`);
    else yield { value, place: `Line ${line}` };
  }
  if (last === undefined) {
    const remedy = "Give a file as lerim export wrote it, in UTF-8. For an agent's transcript, run: lerim trace import FILE";
    throw new LerimError("input_invalid", `${name} does not begin as an export does. ${remedy}`);
  }
  problems.push(...warnings.map(({ message }) => message));
  if (last !== "end") problems.push(`${name} stops before its end line, so it was cut short. Export again, and import that.`);
}

function line(row: ExportRow): string {
  return `${escapeControls(JSON.stringify(row))}\n`;
}
