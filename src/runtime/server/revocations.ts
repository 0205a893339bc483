import { join } from "node:path";
import { type Environment, lerimHome } from "../../core/environment.js";
import { appendEvent, readEvents } from "../event-log.js";

/** Kept outside the store, so that tokens stay revoked when a damaged store is replaced by a backup. */
export const REVOCATION_LOG = "revoked-tokens.jsonl";

export function noteRevocation(env: Environment, hash: string): void {
  appendEvent(join(lerimHome(env), REVOCATION_LOG), { hash });
}

export function revokedHashes(env: Environment): Set<unknown> {
  return new Set(readEvents(join(lerimHome(env), REVOCATION_LOG)).map(({ hash }) => hash));
}
