import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { membershipFile, readMembership, removeMembership, requireMembership, saveMembership } from "../../runtime/membership.js";
import { findProgress } from "../../store/team/team.js";
import { callTeam, isExposed, serverUrl } from "../../team/client.js";
import { whoamiReply } from "../../team/format.js";
import { syncShares, unsentNotices } from "../../team/sync.js";
import type { Context } from "../framework/contract.js";
import { flag } from "../framework/inputs.js";
import { operation } from "../framework/operation.js";
import { previewOf } from "./team-shares.js";

export const TOKEN_VARIABLE = "LERIM_TOKEN";

export const login = operation({
  summary: "Join a team's server. Nothing is shared until you choose it.",
  access: "host",
  input: z.object({
    url: z.string().trim().min(1).describe("The server's address"),
    token: z.string().trim().optional().describe(`Default: ${TOKEN_VARIABLE}, standard input, or a prompt`),
  }),
  async run(asked, { env }) {
    const [url, token] = [serverUrl(asked.url), asked.token || env.vars[TOKEN_VARIABLE]?.trim()];
    if (!token || !/^[!-~]{1,2000}$/.test(token))
      throw new LerimError("usage", "Give the token alone, on one line. The server's admin makes one with: lerim token create");
    const known = readMembership(env);
    if (known && known.url !== url && known.shares.length > 0)
      throw new LerimError("wrong_state", `This machine shares with ${known.url}. Leave that team first: lerim logout`);
    const holder = await callTeam({ url, token }, "whoami", {}, whoamiReply);
    saveMembership(env, { url, token, name: holder.name, shares: known?.shares ?? [] });
    return { url, ...holder, token_file: membershipFile(env), warning: exposureOf(url) };
  },
});

export const logout = operation({
  summary: "Leave the team and delete the token. Records stay, here and there.",
  access: "host",
  input: z.object({ force: flag("Even if the team has not been told of something that you forgot") }),
  async run({ force }, context) {
    const { env, config } = context;
    const { url } = requireMembership(env);
    if (!force && (await hasUnsentNotices(context))) {
      const failure = (await syncShares(await context.store(), config, env)).find(({ error }) => error)?.error;
      const remedy = "Try again later, or add --force to leave it with the team.";
      if (await hasUnsentNotices(context))
        throw new LerimError("wrong_state", `The team still has something that you forgot. ${failure ?? ""} ${remedy}`);
    }
    removeMembership(env);
    return { url };
  },
});

export const sync = operation({
  summary: "Exchange changes with the team now. Each ingest does so too.",
  access: "host",
  input: z.object({ full: flag("Compare every record, not only those that changed") }),
  async run({ full }, { env, config, store }) {
    const { url } = requireMembership(env);
    const scopes = await syncShares(await store(), config, env, full);
    return { error: scopes.some(({ error }) => error !== null), url, scopes };
  },
});

export const teamStatus = operation({
  summary: "Show the team's server, what is shared, and what waits to be sent.",
  access: "host",
  input: z.object({}),
  async run(_input, context) {
    const membership = readMembership(context.env);
    const shares = [];
    for (const share of membership?.shares ?? []) {
      const store = await context.store();
      const { label, team_scope, conversations, ended } = share;
      const progress = await findProgress(store, share.scope_id);
      const { records, personal } = await previewOf(share, progress?.pushed ?? 0, context);
      shares.push({
        ...{ scope: label, team_scope, conversations, ended, read_only: progress?.writable === 0 },
        ...{ synced_at: progress?.synced_at ?? null, error: progress?.error ?? null },
        ...{ unsent_records: records.length, unsent_forgetting: (await unsentNotices(store, share)) > 0, personal },
      });
    }
    const url = membership?.url ?? null;
    return { url, name: membership?.name ?? null, warning: url && exposureOf(url), shares };
  },
});

function exposureOf(url: string): string | null {
  return isExposed(url) ? `${url} is plain HTTP, so the token and the records can be read on the way. Use https.` : null;
}

async function hasUnsentNotices({ env, store }: Context): Promise<boolean> {
  for (const share of readMembership(env)?.shares ?? []) if ((await unsentNotices(await store(), share)) > 0) return true;
  return false;
}
