import { hash, randomBytes } from "node:crypto";
import type { Level } from "../../core/grant.js";
import { now } from "../../core/time.js";
import { actorName } from "../acting.js";
import type { Store } from "../store.js";
import type { Tables } from "../tables.js";

export const TOKEN_PREFIX = "lrm_";
/** The prefix of a browser session's secret. No token contains a dot, so the two cannot be confused. */
export const SESSION_PREFIX = `${TOKEN_PREFIX}session.`;

export interface Token {
  name: string;
  access: Level;
  /** Each is `TYPE:NAME`, where a project's name is its git remote or else its folder. Null for all scopes. */
  scopes: string[] | null;
  created_at: string;
  created_by: string | null;
}

/** Gives the new token with its secret, of which only a hash is kept. Undefined if the name is taken. */
export async function addToken(
  store: Store,
  { name, access, scopes }: Pick<Token, "name" | "access" | "scopes">,
): Promise<(Token & { token: string }) | undefined> {
  const token = TOKEN_PREFIX + randomBytes(32).toString("base64url");
  const made = { created_at: now(), created_by: actorName(store) };
  const row = await store.db
    .insertInto("tokens")
    .values({ name, access, scopes: scopes && JSON.stringify(scopes), hash: hashOf(token), ...made })
    .onConflict((taken) => taken.column("name").doNothing())
    .returningAll()
    .executeTakeFirst();
  return row && { ...parsed(row), token };
}

/** The token for a secret, which is either the token's own or that of one of its open browser sessions. */
export async function findToken({ db }: Store, secret: string): Promise<Token | undefined> {
  const open = db.selectFrom("token_sessions").select("token_hash").where("expires_at", ">", now());
  const wanted = secret.startsWith(SESSION_PREFIX) ? open.where("hash", "=", hashOf(secret)) : hashOf(secret);
  const row = await db.selectFrom("tokens").selectAll().where("hash", "=", wanted).executeTakeFirst();
  return row && parsed(row);
}

export async function listTokens({ db }: Store): Promise<Token[]> {
  return (await db.selectFrom("tokens").selectAll().orderBy("name").execute()).map(parsed);
}

/** Deletes a token and returns its hash, or undefined if no token has this name. */
export async function removeToken({ db }: Store, name: string): Promise<string | undefined> {
  return (await db.deleteFrom("tokens").where("name", "=", name).returning("hash").executeTakeFirst())?.hash;
}

export function listTokenRows({ db }: Store): Promise<Tables["tokens"][]> {
  return db.selectFrom("tokens").selectAll().execute();
}

/** Replaces all tokens and ends every browser session, so that a restore cannot revive a session that was signed out. */
export function replaceTokens(store: Store, rows: Tables["tokens"][]): Promise<void> {
  return store.transaction(async (writing) => {
    await writing.db.deleteFrom("tokens").execute();
    await writing.db.deleteFrom("token_sessions").execute();
    await writing.insertMany("tokens", rows);
  });
}

// A secret of 256 random bits cannot be guessed, so it needs no slow hash.
export function hashOf(secret: string): string {
  return hash("sha256", secret);
}

function parsed({ hash: _hash, scopes, ...row }: Tables["tokens"]): Token {
  return { ...row, scopes: scopes === null ? null : JSON.parse(scopes) };
}
