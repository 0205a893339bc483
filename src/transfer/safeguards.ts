import { join } from "node:path";
import { type Environment, lerimHome } from "../core/environment.js";
import { asObject, type JsonObject, objectsIn } from "../core/json.js";
import { mergeEvents, readEvents } from "../runtime/event-log.js";
import { PAUSE_LOG, pauseEvents } from "../runtime/pause.js";
import { REVOCATION_LOG, revokedHashes } from "../runtime/server/revocations.js";
import { UNHEARD_LOG } from "../runtime/skipped-turns.js";
import { createdAt } from "../store/migrations.js";
import type { Store } from "../store/store.js";
import { listTokenRows, replaceTokens } from "../store/team/tokens.js";

/** Copies the logs of pauses, disabled conversations and revoked tokens into a backup. */
export function backUpSafeguards(env: Environment, folder: string): void {
  mergeEvents(join(folder, PAUSE_LOG), pauseEvents(env));
  for (const log of [UNHEARD_LOG, REVOCATION_LOG]) mergeEvents(join(folder, log), readEvents(join(lerimHome(env), log)));
}

/** Merges a backup's pause and revocation logs into the home's. No existing entry is removed. */
export function restoreSafeguards(folder: string, env: Environment): void {
  for (const log of [PAUSE_LOG, UNHEARD_LOG, REVOCATION_LOG])
    mergeEvents(join(lerimHome(env), log), readEvents(join(folder, log)));
}

/** The pauses for an export's first line, so that a new home which reads the same transcripts leaves out the same words. */
export function exportedPauses(env: Environment): { pauses?: JsonObject[]; unheard?: JsonObject[] } {
  const [pauses, unheard] = [pauseEvents(env), readEvents(join(lerimHome(env), UNHEARD_LOG))];
  return pauses.length > 0 ? { pauses, unheard } : {};
}

export function importPauses(firstLine: unknown, env: Environment): void {
  const { pauses, unheard } = asObject(firstLine);
  mergeEvents(join(lerimHome(env), PAUSE_LOG), objectsIn(pauses));
  mergeEvents(join(lerimHome(env), UNHEARD_LOG), objectsIn(unheard));
}

/**
 * Replaces a staged backup's tokens with those valid now, so that a restore does not revive a revoked token. If the backup is
 * from another store, or the present store is damaged, its own tokens are also kept unless the revocation log lists them.
 */
export async function keepPresentTokens(staged: Store, present: Store | undefined, env: Environment): Promise<void> {
  const valid = present ? await listTokenRows(present) : [];
  const isOwn = present !== undefined && (await createdAt(present)) === (await createdAt(staged));
  const revoked = revokedHashes(env);
  const others = (isOwn ? [] : await listTokenRows(staged)).filter(
    ({ name, hash }) => !revoked.has(hash) && !valid.some((one) => one.name === name || one.hash === hash),
  );
  await replaceTokens(staged, [...valid, ...others]);
}
