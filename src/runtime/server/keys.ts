import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Environment, lerimHome } from "../../core/environment.js";
import { writePrivate } from "../private-files.js";

/**
 * Kinds of signed credential. A `link` signs a browser in, once, and is exchanged for a `session`. A `token` pass is issued in
 * exchange for `server-token`, and has the same rights.
 */
export type Pass = "link" | "session" | "token";

export const PASS_SECONDS: Record<Pass, number> = { link: 300, session: 30 * 86_400, token: 30 * 86_400 };

export function tokenPath(env: Environment): string {
  return join(lerimHome(env), "server-token");
}

/** Read on each use, so that deleting the file revokes the token at once. */
export function serverToken(env: Environment): string {
  return readOrCreateSecret(tokenPath(env));
}

export function issuePass(env: Environment, kind: Pass): string {
  const claim = `${kind}.${Date.now() + PASS_SECONDS[kind] * 1000}.${randomBytes(9).toString("base64url")}`;
  return `${claim}.${signature(env, claim)}`;
}

export function isValidPass(env: Environment, kind: Pass, pass: string): boolean {
  const claim = pass.slice(0, pass.lastIndexOf("."));
  const [named, expires] = claim.split(".");
  const isGenuine = named === kind && Number(expires) > Date.now() && isSameSecret(pass, `${claim}.${signature(env, claim)}`);
  return isGenuine && !existsSync(spentPath(env, pass));
}

/** Marks a pass as used, on disk, so that other servers and restarts see it. False if it was invalid or already used. */
export function spendPass(env: Environment, kind: Pass, pass: string): boolean {
  if (!isValidPass(env, kind, pass)) return false;
  const path = spentPath(env, pass);
  const folder = dirname(path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(folder)) if (Number.parseInt(name, 10) < Date.now()) rmSync(join(folder, name), { force: true });
  try {
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}

export function isSameSecret(given: string, wanted: string): boolean {
  const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(hash(given), hash(wanted));
}

/** An empty file marks a used pass. Its name starts with the pass's expiry time, after which the file can be deleted. */
function spentPath(env: Environment, pass: string): string {
  return join(lerimHome(env), "spent-passes", `${Number(pass.split(".")[1])}-${createHash("sha256").update(pass).digest("hex")}`);
}

// The signing key is separate from the server token, so that an agent with the token cannot forge a person's browser session.
function signature(env: Environment, claim: string): string {
  const key = readOrCreateSecret(join(lerimHome(env), "dashboard-key"));
  // The signature of a `token` pass covers the server token, so replacing the token revokes the pass.
  const signed = claim.startsWith("token.") ? claim + serverToken(env) : claim;
  return createHmac("sha256", key).update(signed).digest("base64url");
}

function readOrCreateSecret(path: string): string {
  const kept = existsSync(path) ? readFileSync(path, "utf8").trim() : "";
  if (kept) return kept;
  const secret = randomBytes(32).toString("base64url");
  writePrivate(path, secret);
  return secret;
}
