import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../core/config/config.js";
import { LerimError, messageOf } from "../core/errors.js";
import type { Change } from "../core/record.js";
import { givesCredential } from "../core/redaction/credential.js";
import { BUILT_IN_RULES } from "../core/redaction/own-rules.js";
import { sanitise } from "../core/redaction/sanitise.js";
import { grouped } from "../core/text.js";
import { bookmarksFolder } from "../ingest/capture/bookmarks.js";
import { inboxOf } from "../ingest/inbox/open.js";
import { writePrivate } from "../runtime/private-files.js";
import { attempt } from "../sources/files.js";
import { SOURCES } from "../sources/index.js";
import { readTraceFile } from "../sources/traces/read.js";
import { isNormalisedFile, normalisedText } from "../sources/traces/shapes/normalised.js";
import { redactPayload } from "../sources/traces/submissions/redact-payload.js";
import { everyRecordId, markApplied, unappliedRules } from "../store/forget/redactions.js";
import { openBackup } from "../store/open.js";
import { withLock } from "../store/queue/locks.js";
import { applyChanges } from "../store/records/record-changes.js";
import { findRecords } from "../store/records/records.js";
import { batches, type Store } from "../store/store.js";
import { listBackups, UNFINISHED } from "../store/transfer/backups.js";
import { saveNotice } from "../store/upgrade.js";
import { redactRows, type Survey, surveySessions } from "./redact-rows.js";
import { filesIn } from "./sweep.js";

/** A pattern that changes more than both this many turns and this share of all turns is probably a mistake. */
const BROAD = { turns: 100, share: 0.25 };

/**
 * Applies the current redaction rules to everything stored: rows, indexes, files and backups. `rules` are the rules' names. If it
 * is interrupted, the next call starts over.
 */
export function redactStored(store: Store, config: Config, rules: string[], { force = false } = {}): Promise<void> {
  return withLock(store, "backups", async () => {
    const due = await unappliedRules(store, rules);
    if (due.length === 0) return;
    const survey = await surveySessions(store);
    if (!force && due.some((name) => name !== BUILT_IN_RULES)) refuseBroad(survey, config);
    await redactRows(store, survey.sessions);
    await archiveCredentials(store);
    await redactFiles(store, config.dataDir);
    for (const folder of listBackups(config.dataDir).filter((one) => !one.endsWith(UNFINISHED))) {
      await redactBackup(folder).catch((error) =>
        saveNotice(store, `The backup ${folder} may hold secrets that Lerim now redacts (${messageOf(error)}). Delete it.`),
      );
    }
    await store.compact();
    await markApplied(store, due);
  });
}

function refuseBroad({ turns, changedTurns }: Survey, { file }: Config): void {
  if (changedTurns <= Math.max(BROAD.turns, turns * BROAD.share)) return;
  const fault = `[redaction] patterns would take text out of ${grouped(changedTurns)} of ${grouped(turns)} stored turns, for good`;
  throw new LerimError("config_invalid", `In ${file}, ${fault}. Narrow them, or to go ahead run: lerim ingest --force`);
}

/** Archives the records that give a credential. A record that a person wrote or reviewed stays, with the secret redacted. */
async function archiveCredentials(store: Store): Promise<void> {
  for (const ids of batches(await everyRecordId(store))) {
    const learnt = (await findRecords(store, ids)).filter(
      ({ kind, status, origin, reviewed_at }) =>
        kind !== "episode" && status !== "archived" && origin !== "manual" && !reviewed_at,
    );
    const changes = learnt
      .filter(({ body }) => givesCredential(body))
      .map(
        ({ record_id: id }): Change => ({ type: "archive", id, set: { status: "archived" }, reason: "It gives a credential." }),
      );
    if (changes.length > 0) await applyChanges(store, changes);
  }
}

async function redactFiles(store: Store, dataDir: string): Promise<void> {
  // Caches, bookmarks and documents are deleted, since they are rebuilt when needed.
  const copies = [
    ...SOURCES.map(({ id }) => join(dataDir, "cache", id)),
    bookmarksFolder(dataDir),
    join(dataDir, "workspace", "documents"),
  ];
  for (const path of copies.flatMap(filesIn)) rmSync(path, { force: true });

  for (const path of filesIn(join(dataDir, "workspace", "imports")).filter(isNormalisedFile)) {
    const [copy] = attempt(path, [], () => readTraceFile(path).sessions) ?? [];
    const clean = copy && normalisedText(sanitise(copy));
    if (clean && clean !== normalisedText(copy)) writePrivate(path, clean);
  }

  const inbox = inboxOf(store, dataDir);
  for (const manifest of await inbox.list()) {
    const payload = await inbox.payload(manifest).catch(() => "");
    const { text } = redactPayload(payload);
    if (text !== payload.trim()) await inbox.save((await inbox.find(inbox.nameOf(manifest))) ?? manifest, text);
  }
}

/** Redacts a backup without migrating it: a backup from before an upgrade must stay readable by the earlier Lerim. */
async function redactBackup(folder: string): Promise<void> {
  const backup = await openBackup(folder, { unmigrated: true });
  try {
    if ((await redactRows(backup, (await surveySessions(backup)).sessions)) > 0) await backup.compact();
    await redactFiles(backup, folder);
  } finally {
    await backup.close();
  }
}
