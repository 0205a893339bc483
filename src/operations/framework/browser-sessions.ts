import { loadConfig } from "../../core/config/config.js";
import type { Environment } from "../../core/environment.js";
import { isSameSecret, issuePass, PASS_SECONDS, serverToken, spendPass } from "../../runtime/server/keys.js";
import { openStore } from "../../store/open.js";
import type { Store } from "../../store/store.js";
import { endTokenSession, isOpenTokenSession, startTokenSession } from "../../store/team/token-sessions.js";
import { findToken, SESSION_PREFIX } from "../../store/team/tokens.js";

/** Exchanges the pass in a `lerim dashboard` link for a browser session. The pass is single-use, since browsers keep history. */
export function sessionForLink(pass: string, env: Environment): string | undefined {
  return spendPass(env, "link", pass) ? issuePass(env, "session") : undefined;
}

/**
 * Exchanges a token for a browser session with the same rights. A named token's session is saved in the store, so that every
 * server on that database accepts it.
 */
export async function sessionForToken(token: string, env: Environment): Promise<string | undefined> {
  if (isSameSecret(token, serverToken(env))) return issuePass(env, "token");
  return withStore(env, async (store) =>
    !token.startsWith(SESSION_PREFIX) && (await findToken(store, token))
      ? startTokenSession(store, token, PASS_SECONDS.session)
      : undefined,
  );
}

/** Signs a browser session out. The token that it was created from stays valid. */
export async function endSession(session: string, env: Environment): Promise<void> {
  if (session.startsWith(SESSION_PREFIX)) await withStore(env, (store) => endTokenSession(store, session));
  else spendPass(env, session.startsWith("token.") ? "token" : "session", session);
}

/** Why a browser session was refused: its token was revoked, or the session itself ended. Undefined for any other credential. */
export async function whySessionEnded(credential: string, env: Environment): Promise<"revoked" | "ended" | undefined> {
  if (!credential.startsWith(SESSION_PREFIX)) return /^(?:session|token)\./.test(credential) ? "ended" : undefined;
  return (await withStore(env, (store) => isOpenTokenSession(store, credential))) ? "revoked" : "ended";
}

async function withStore<Result>(env: Environment, use: (store: Store) => Promise<Result>): Promise<Result> {
  const store = await openStore(loadConfig(env));
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}
