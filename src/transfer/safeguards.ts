import { join } from "node:path";
import { type Environment, lerimHome } from "../core/environment.js";
import { asObject, type JsonObject, objectsIn } from "../core/json.js";
import { mergeEvents, readEvents } from "../runtime/event-log.js";
import { PAUSE_LOG, pauseEvents } from "../runtime/pause.js";
import { REVOCATION_LOG, revokedHashes } from "../runtime/server/revocations.js";
import { UNHEARD_LOG } from "../runtime/unheard-log.js";
import { createdAt } from "../store/migrations.js";
import type { Store } from "../store/store.js";
import { listTokenRows, replaceTokens } from "../store/team/tokens.js";

/** Copies into a backup what the person has switched off: pauses, disabled conversations and revoked tokens. */
export function backUpSafeguards(env: Environment, folder: string): void {
  mergeEvents(join(folder, PAUSE_LOG), pauseEvents(env));
  for (const log of [UNHEARD_LOG, REVOCATION_LOG]) mergeEvents(join(folder, log), readEvents(join(lerimHome(env), log)));
}

/** Adds a backup's to the home's own, none of which is ever taken back. */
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
 * Leaves a staged backup with the tokens that are valid now. Those that the present store lacks were revoked, unless the backup
 * is another store's, or the present one is damaged; then the log of revocations decides.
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
