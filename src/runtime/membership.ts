import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Environment, lerimHome } from "../core/environment.js";
import { LerimError } from "../core/errors.js";
import { tryJson } from "../core/json.js";
import { writePrivate } from "./private-files.js";

const share = z.object({
  scope_id: z.string(),
  label: z.string(),
  /** The scope's `TYPE:NAME` on the server. */
  team_scope: z.string(),
  conversations: z.boolean(),
  /** When sharing began. The team is not told about anything that was forgotten earlier. */
  since: z.string(),
  /** Sharing has stopped. The entry stays until the team has been told what was forgotten while the scope was shared. */
  ended: z.boolean(),
});

const membership = z.object({ url: z.string(), token: z.string(), name: z.string(), shares: z.array(share) });

export type Share = z.output<typeof share>;
/**
 * The team's server, the token, and the scopes that the person shares. This is kept outside the store, so that no export contains
 * the token and restoring a backup does not change what is shared.
 */
export type Membership = z.output<typeof membership>;

export function membershipFile(env: Environment): string {
  return join(lerimHome(env), "team.json");
}

export function readMembership(env: Environment): Membership | undefined {
  const file = membershipFile(env);
  if (!existsSync(file)) return undefined;
  const { data } = membership.safeParse(tryJson(readFileSync(file, "utf8")));
  if (data) return data;
  throw new LerimError("config_invalid", `${file} is damaged. Delete it, then run lerim login and lerim share again.`);
}

export function requireMembership(env: Environment): Membership {
  const found = readMembership(env);
  if (found) return found;
  throw new LerimError("wrong_state", "This machine is in no team. Join one with: lerim login URL");
}

export function saveMembership(env: Environment, saved: Membership): void {
  writePrivate(membershipFile(env), `${JSON.stringify(saved, null, 2)}\n`);
}

export function removeMembership(env: Environment): void {
  rmSync(membershipFile(env), { force: true });
}

export function changeShares(env: Environment, change: (shares: Share[]) => Share[]): void {
  const current = readMembership(env);
  if (current) saveMembership(env, { ...current, shares: change(current.shares) });
}

export function endShares(env: Environment, scopes: string[]): void {
  changeShares(env, (shares) => shares.map((one) => (scopes.includes(one.scope_id) ? { ...one, ended: true } : one)));
}
