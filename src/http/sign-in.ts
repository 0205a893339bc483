import type { Environment } from "../core/environment.js";
import { LerimError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import { endSession, sessionForLink, sessionForToken, whySessionEnded } from "../operations/framework/browser-sessions.js";
import { credentialIn } from "./authenticate.js";
import { Refusal } from "./errors.js";

const REASONS = {
  revoked: "Your token was revoked. Ask an admin of this server for a new one.",
  ended: "Your session has ended. Sign in again.",
  unknown:
    "The token is missing, wrong or revoked. Send one from lerim token create, or the text of server-token in Lerim's home, as: Authorization: Bearer TOKEN",
};

/** Creates a browser session in exchange for a token, or for the one-time pass in a dashboard link. */
export async function signIn({ pass, token }: JsonObject, env: Environment): Promise<string> {
  if (typeof token !== "string")
    return (
      sessionForLink(String(pass), env) ?? refuse("This link was used before or has expired. For a new one, run: lerim dashboard")
    );
  return (await sessionForToken(token, env).catch(unavailable)) ?? refuse("That token is wrong or was revoked.");
}

export function signOut(authorization: string | undefined, env: Environment): Promise<void> {
  return endSession(credentialIn(authorization) ?? "", env);
}

/** The refusal for credentials that `authenticate` did not accept. */
export async function unauthorized(authorization: string | undefined, env: Environment): Promise<Refusal> {
  const reason = await whySessionEnded(credentialIn(authorization) ?? "", env).catch(unavailable);
  return new Refusal(401, REASONS[reason ?? "unknown"], { "WWW-Authenticate": "Bearer" });
}

function refuse(message: string): never {
  throw new Refusal(401, message);
}

// Hides the cause's message: it names the server's files or database, and the caller is not yet authenticated.
function unavailable(cause: unknown): never {
  throw new LerimError("store_unavailable", "Nobody can be signed in now. Try again, or on the server run: lerim doctor", {
    cause,
  });
}
