import { ANONYMOUS } from "../../core/customer.js";
import { LerimError } from "../../core/errors.js";
import { allows, type Level } from "../../core/grant.js";
import type { Caller, Operation } from "./contract.js";

type Holder = Pick<Caller, "grant" | "byServerToken">;

/** Throws `forbidden` unless the caller's token allows the operation. */
export function permitOperation(chosen: Operation, caller: Holder): void {
  if (chosen.personOnly && caller.byServerToken)
    throw new LerimError(
      "forbidden",
      "Only a person may do this. Use the command line or an admin token, or run: lerim dashboard",
    );
  if (!caller.grant) return;
  const needed = levelFor(chosen);
  if (needed === "host") throw new LerimError("forbidden", "No token may do this. Use the command line on the server.");
  permitLevel(caller, needed);
  if (isLimited(caller) && !chosen.scopeSafe)
    throw new LerimError("forbidden", "This concerns the whole store, so it needs a token for all scopes.");
}

export function levelFor({ access, adminOnly, submits }: Operation): Level | "host" {
  if (access === "host") return access;
  return adminOnly ? "admin" : submits ? "submit" : access;
}

export function permitLevel({ grant }: Holder, needed: Level): void {
  if (grant && !allows(grant.access, needed))
    throw new LerimError("forbidden", `This needs ${needed} access, and the token ${grant.name} has ${grant.access} access.`);
}

/** Whether the caller's token is limited to some scopes. Such a caller sees neither other scopes nor the server's paths. */
export function isLimited({ grant }: Holder): boolean {
  return grant?.scopes !== undefined;
}

/** The ids of the scopes that the caller may see: never empty, and undefined for all. */
export function visibleScopes({ grant }: Holder): string[] | undefined {
  return grant?.scopes?.map(({ scope_id }) => scope_id);
}

/**
 * The customers whose data a call may see (undefined means all): the one that it names, if any. Otherwise the owner and an admin
 * token see all, a limited token none, and agents and other tokens, which may be serving a customer, only anonymous ones.
 */
export function visibleCustomers(caller: Pick<Caller, "grant" | "byAgent">, named: string | undefined): string[] | undefined {
  if (named !== undefined) return [named];
  if (isLimited(caller)) return [];
  return caller.byAgent || (caller.grant && caller.grant.access !== "admin") ? [ANONYMOUS] : undefined;
}

export function maySee(caller: Holder, scopeId: string | null): boolean {
  return visibleScopes(caller)?.some((visible) => visible === scopeId) ?? true;
}
