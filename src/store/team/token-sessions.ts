import { randomBytes } from "node:crypto";
import { addSeconds, now } from "../../core/time.js";
import type { Store } from "../store.js";
import { hashOf, SESSION_PREFIX } from "./tokens.js";

/** The most browser sessions that one token may have. Signing in again ends the oldest. */
const MOST_SESSIONS = 50;

/** Starts a browser session and returns its secret, which acts as the token until expiry, sign-out or the token's revocation. */
export async function startTokenSession({ db }: Store, token: string, seconds: number): Promise<string> {
  const [session, token_hash] = [SESSION_PREFIX + randomBytes(32).toString("base64url"), hashOf(token)];
  const own = db.selectFrom("token_sessions").select("hash").where("token_hash", "=", token_hash);
  const latest = own.orderBy("expires_at", "desc").limit(MOST_SESSIONS - 1);
  await db
    .deleteFrom("token_sessions")
    .where((eb) => eb.or([eb("expires_at", "<=", now()), eb("token_hash", "=", token_hash).and("hash", "not in", latest)]))
    .execute();
  await db
    .insertInto("token_sessions")
    .values({ hash: hashOf(session), token_hash, expires_at: addSeconds(now(), seconds) })
    .execute();
  return session;
}

export async function endTokenSession({ db }: Store, session: string): Promise<void> {
  await db.deleteFrom("token_sessions").where("hash", "=", hashOf(session)).execute();
}

/** Whether the session has neither expired nor been ended, whatever has become of its token. */
export async function isOpenTokenSession({ db }: Store, session: string): Promise<boolean> {
  const open = db.selectFrom("token_sessions").select("hash").where("hash", "=", hashOf(session)).where("expires_at", ">", now());
  return (await open.executeTakeFirst()) !== undefined;
}
