import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { CLIENTS } from "../../connect/clients.js";
import { lerimHome } from "../../core/environment.js";
import { addSeconds, now } from "../../core/time.js";
import { programPath } from "../../runtime/launcher.js";
import { spendByDay } from "../../store/queue/spend.js";
import { tallySessions } from "../../store/sessions/sessions.js";
import type { Report } from "../../verify/report.js";
import { proofOf } from "../../verify/support-table.js";
import { count } from "../framework/inputs.js";
import { call, operation } from "../framework/operation.js";
import { clientDoctor } from "../setup/clients.js";
import { extractorStatus } from "../setup/extraction-model.js";
import { connectList } from "./connections.js";

export const agentList = operation({
  summary: "List the agents that Lerim knows: whether each is captured and connected, and the level that this release proved.",
  access: "read",
  adminOnly: true,
  input: z.object({}),
  async run(_input, context) {
    const { details }: Report = JSON.parse(readFileSync(join(programPath(), "../../docs/verification/report.json"), "utf8"));
    const { platforms } = await call(connectList, {}, context);
    const tallies = await tallySessions(await context.store(), {});
    // A server always sets LERIM_HOME, but an entry that `init` wrote for the default home does not name it.
    const isDefaultHome = lerimHome(context.env) === lerimHome({ ...context.env, vars: {} });
    const env = isDefaultHome ? { ...context.env, vars: { ...context.env.vars, LERIM_HOME: undefined } } : context.env;
    const rows = [];
    for (const client of CLIENTS) {
      const { detected, configured, parse_error, files } = await call(clientDoctor, { agent: client.id }, { ...context, env });
      const platform = platforms.find(({ name }) => name === client.source);
      rows.push({
        ...{ id: client.id, name: client.name, detected: detected || platform !== undefined, configured },
        hooks: files.some(({ kind, present }) => (kind === "hooks" || kind === "plugin") && present),
        capture: platform?.status ?? null,
        session_count: tallies.reduce((sum, tally) => sum + (tally.agent === client.source ? tally.count : 0), 0),
        proved: proofOf(client, details),
        problem: parse_error || (platform?.problems[0]?.message ?? null),
      });
    }
    return { rows };
  },
});

export const spendList = operation({
  summary: "List the requests and tokens that models were given, by day.",
  access: "read",
  adminOnly: true,
  input: z.object({ days: count(1).max(3660).default(30).describe("How far back") }),
  async run({ days }, context) {
    const rows = await spendByDay(await context.store(), addSeconds(now(), (1 - days) * 86_400).slice(0, 10));
    return { extractor: await extractorStatus(context), rows };
  },
});
