import type { Environment } from "../core/environment.js";
import { LerimError } from "../core/errors.js";
import type { Caller } from "../operations/framework/contract.js";
import { grantFor } from "../operations/framework/grants.js";
import { isSameSecret, isValidPass, serverToken } from "../runtime/server/keys.js";

/** Who made a request. Every route and MCP call gets its `Caller` from here. */
export interface Principal {
  /** Requests with the same id share a rate limit. */
  id: string;
  /** `atTerminal` is set for a signed-in dashboard, so that its requests count as a person's and not an agent's. */
  caller: Caller;
}

export async function authenticate(authorization: string | undefined, env: Environment): Promise<Principal | undefined> {
  const credential = credentialIn(authorization);
  if (!credential) return undefined;
  if (isSameSecret(credential, serverToken(env)) || isValidPass(env, "token", credential))
    return { id: "token", caller: { env, byServerToken: true } };
  if (isValidPass(env, "session", credential)) return { id: "dashboard", caller: { env, atTerminal: true } };
  const grant = await grantFor(credential, env).catch((cause) => {
    // Hide the cause's message: it names the server's files or database, and the caller is not yet authenticated.
    throw new LerimError("store_unavailable", "Tokens cannot be checked now. Try again, or on the server run: lerim doctor", {
      cause,
    });
  });
  return grant && { id: `token ${grant.name}`, caller: { env, grant } };
}

export function credentialIn(authorization: string | undefined): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
}
