import { existsSync } from "node:fs";
import * as z from "zod";
import { type Environment, resolvePath } from "../../core/environment.js";
import { LerimError, type Warning } from "../../core/errors.js";
import { now } from "../../core/time.js";
import { connectedSourceOf, detect, requireSource } from "../../ingest/capture/connected-sources.js";
import { SOURCES } from "../../sources/index.js";
import { type Connection, listConnections, removeConnection, saveConnection } from "../../store/sessions/connections.js";
import { flag } from "../framework/inputs.js";
import { operation } from "../framework/operation.js";

/** A connected agent, with the current state of the folder or database that holds its sessions. */
export interface Platform {
  name: string;
  path: string;
  connected_at: string;
  session_count: number;
  exists: boolean;
  status: "ok" | "missing" | "unreadable";
  problems: Warning[];
}

export interface Adapter extends Partial<Omit<Platform, "status">> {
  name: string;
  status: "connected" | "would_connect" | "path_not_found";
}

const agent = z.string().describe("The agent's name");

export const connectAgent = operation({
  summary: "Capture an agent's sessions. The name auto connects every agent that is found.",
  access: "host",
  input: z.object({
    agent,
    path: z.string().optional().describe("Where its sessions are, if not in the default place"),
    dry_run: flag("Show what would be done, and change nothing"),
  }),
  async run({ agent, path, dry_run }, context): Promise<{ mode: "adapter"; target: string; adapters: Adapter[] }> {
    const { env } = context;
    const isAuto = agent.toLowerCase() === "auto";
    if (isAuto && path) throw new LerimError("usage", "A path belongs to one agent. Run: lerim connect AGENT --path FOLDER");
    const asked = isAuto ? undefined : connectionTo(agent, path, env);
    const store = await context.store();
    const known = await listConnections(store);
    const adapters: Adapter[] = [];
    for (const source of asked ? [requireSource(agent)] : SOURCES) {
      const connection = asked ?? known.find((one) => one.agent === source.id && existsSync(one.path)) ?? detect(source, env);
      if (!connection) adapters.push({ name: source.id, status: "path_not_found", path: source.defaultRoots(env)[0] });
      else {
        const platform = inspect(connection, env);
        if (!dry_run) await saveConnection(store, { ...connection, problems: platform.problems });
        adapters.push({ ...platform, status: dry_run ? "would_connect" : "connected" });
      }
    }
    return { mode: "adapter", target: agent, adapters };
  },
});

export const connectList = operation({
  summary: "List the agents whose sessions are captured.",
  access: "host",
  input: z.object({}),
  run: async (_input, context) => ({ platforms: listPlatforms(await listConnections(await context.store()), context.env) }),
});

export const connectRemove = operation({
  summary: "Stop capturing an agent's sessions. What was learnt stays.",
  access: "host",
  input: z.object({ agent }),
  async run({ agent }, context) {
    const name = requireSource(agent).id;
    return { name, removed: await removeConnection(await context.store(), name) };
  },
});

export function listPlatforms(connections: Connection[], env: Environment): Platform[] {
  return connections.map((connection) => inspect(connection, env));
}

function inspect(connection: Connection, env: Environment): Platform {
  const { source, roots } = connectedSourceOf(connection, env);
  const { refs, warnings } = source.scan(roots);
  const exists = roots.length > 0;
  const status = !exists ? "missing" : warnings.length > 0 ? "unreadable" : "ok";
  const { agent: name, path, connected_at } = connection;
  return { name, path, connected_at, session_count: refs.length, exists, status, problems: warnings };
}

function connectionTo(agent: string, typed: string | undefined, env: Environment): Connection {
  const source = requireSource(agent);
  const path = typed === undefined ? undefined : resolvePath(env, typed);
  const found = path
    ? existsSync(path) && { agent: source.id, path, chosen: true, connected_at: now(), problems: [] }
    : detect(source, env);
  if (found) return found;
  const missing = path ?? source.defaultRoots(env)[0];
  throw new LerimError(
    "not_found",
    `${missing} does not exist. Say where ${source.name} keeps its sessions: lerim connect ${source.id} --path FOLDER`,
  );
}
