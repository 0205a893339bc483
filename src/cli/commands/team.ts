import { text } from "node:stream/consumers";
import type { JsonObject } from "../../core/json.js";
import { login, logout, sync, TOKEN_VARIABLE, teamStatus } from "../../operations/team/team.js";
import { share, unshare } from "../../operations/team/team-shares.js";
import { bind, type Commands } from "../bind.js";
import { loginView, sharingView, syncView, teamView } from "../views/team.js";

export const commands: Commands = {
  login: (command) => bind(command, "<url>", login, { view: loginView, prepare: withToken }),
  logout: (command) => bind(command, "", logout, { view: ({ url }) => `Left ${url}. The records on this machine stay.` }),
  share: (command) => bind(command, "[project]", share, { view: sharingView, exitCode: ({ error }) => Number(error) }),
  unshare: (command) =>
    bind(command, "[project]", unshare, {
      view: ({ scope }) => `${scope} is no longer shared. What was exchanged stays, here and with the team.`,
    }),
  sync: (command) => bind(command, "", sync, { view: syncView, exitCode: ({ error }) => Number(error) }),
  team: (command) => bind(command, "", teamStatus, { view: teamView }),
};

async function withToken(input: JsonObject): Promise<JsonObject | undefined> {
  if (input.token || process.env[TOKEN_VARIABLE]) return input;
  if (!process.stdin.isTTY) return { ...input, token: await text(process.stdin) };
  const { password } = await import("@clack/prompts");
  const token = await password({ message: "Your token", output: process.stderr });
  if (typeof token === "string") return { ...input, token };
  process.exitCode = 1;
  return undefined;
}
