import * as z from "zod";
import type { Client } from "../../connect/client.js";
import { CLIENTS, clientNamed, findClient, isInstalled } from "../../connect/clients.js";
import { type Connection, connectCommand, connectHooks, connectServer, disconnect, type Request } from "../../connect/connect.js";
import { type ClientReport, inspectClient } from "../../connect/inspect.js";
import { type Environment, resolvePath } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { detect, findSource, requireSource } from "../../ingest/capture/connected-sources.js";
import { currentLauncher } from "../../runtime/launcher.js";
import { type Adapter, connectAgent, connectList, connectRemove, type Platform } from "../capture/connections.js";
import type { Context, ResultOf } from "../framework/contract.js";
import { choice, flag } from "../framework/inputs.js";
import { call, operation } from "../framework/operation.js";

const agent = z.string().describe("The agent's name");
const config_path = z.string().optional().describe("The agent's MCP config, if it is not in the usual place");
const mode = choice(["adapter", "mcp", "plugin", "auto"])
  .default("adapter")
  .describe("adapter: capture its sessions; mcp: the MCP entry; plugin: the hooks or plugin; auto: all three, and /lerim-learn");
const dry_run = flag("Show the diff, and write nothing");

const input = z.object({
  agent,
  mode,
  config_path,
  dry_run,
  path: z.string().optional().describe("Where its sessions are, if not in the default place"),
  force: flag("Replace the whole lerim entry, with anything you added to it"),
  trust_hooks: flag("Record in Codex that you trust Lerim's hooks"),
});

export { describeFile, hasFailed } from "../../connect/connect.js";
export type { ClientReport, Connection };

export interface AutoConnection {
  mode: "auto";
  target: string;
  adapters: (Adapter | { name: string; status: "unsupported_platform" })[];
  mcp_targets: Connection[];
  hooks: Connection[];
  commands: Connection[];
}

export const connectClient = operation({
  summary: "Give an agent Lerim's memory. The name auto connects every agent that is found.",
  access: "host",
  input,
  async run(asked, context): Promise<Connection | Connection[] | AutoConnection | ResultOf<typeof connectAgent>> {
    if (asked.mode === "adapter") return call(connectAgent, forCapture(asked), context);
    const request = { ...requestFor(context.env, asked), force: asked.force, trustHooks: asked.trust_hooks };
    if (asked.mode === "auto") return connectFully(asked, request, context);
    if (isAuto(asked.agent)) {
      const found = installedClients(request);
      if (asked.mode === "mcp") return found.map((client) => connectServer(client, request));
      return found.filter(takesHooks).map((client) => connectHooks(client, request));
    }
    const client = clientNamed(asked.agent);
    if (asked.mode === "mcp") return connectServer(client, request);
    if (takesHooks(client)) return connectHooks(client, request);
    throw new LerimError(
      "wrong_state",
      `Lerim has no hooks or plugin for ${client.name}. Run: lerim connect ${client.id} --mode mcp`,
    );
  },
});

export const disconnectClient = operation({
  summary: "Take Lerim out of an agent's settings. What was learnt stays.",
  access: "host",
  input: z.object({ agent, mode, config_path, dry_run }),
  async run(asked, context) {
    const stopCapture = async (agent: string): Promise<ResultOf<typeof connectRemove>> =>
      asked.dry_run ? { name: requireSource(agent).id, removed: false } : call(connectRemove, { agent }, context);
    if (asked.mode === "adapter") return { ...(await stopCapture(forCapture(asked).agent)), dry_run: asked.dry_run };
    const request = requestFor(context.env, asked);
    const client = clientNamed(asked.agent);
    if (asked.mode !== "auto") return disconnect(client, asked.mode === "mcp" ? "mcp" : "hooks", request);
    const hooks = takesHooks(client) ? [disconnect(client, "hooks", request)] : [];
    const mcp_targets = [disconnect(client, "mcp", request)];
    const commands = client.learnCommand ? [disconnect(client, "command", request)] : [];
    const adapters = client.source ? [await stopCapture(client.source)] : [];
    return { mode: "auto" as const, target: asked.agent, adapters, mcp_targets, hooks, commands };
  },
});

export const clientDoctor = operation({
  summary: "Say whether an agent's config exists, parses and starts this Lerim.",
  access: "host",
  input: z.object({ agent, config_path }),
  run: async (asked, { env }) => inspectClient(clientNamed(asked.agent), requestFor(env, asked)),
});

export const clientList = operation({
  summary: "List the agents whose sessions are captured, or with a mode every agent that Lerim can connect to.",
  access: "host",
  input: z.object({ mode, all: flag("List both") }),
  async run({ mode, all }, context): Promise<ClientReport[] | { platforms: Platform[]; mcp_targets?: ClientReport[] }> {
    const reports = (): ClientReport[] => CLIENTS.map((client) => inspectClient(client, requestFor(context.env)));
    if (all || mode === "auto") return { ...(await call(connectList, {}, context)), mcp_targets: reports() };
    return mode === "adapter" ? call(connectList, {}, context) : reports();
  },
});

export function requestFor(env: Environment, asked: { config_path?: string; dry_run?: boolean } = {}): Request {
  const configPath = asked.config_path === undefined ? undefined : resolvePath(env, asked.config_path);
  return { env, launcher: currentLauncher(env), configPath, dryRun: asked.dry_run ?? false };
}

/** Installs the MCP entry, the hooks and `/lerim-learn` in these clients, by default in every installed client. */
export function connectEverywhere(
  request: Request,
  clients = installedClients(request),
): Pick<AutoConnection, "mcp_targets" | "hooks" | "commands"> {
  return {
    mcp_targets: clients.map((client) => connectServer(client, request)),
    hooks: clients.filter(takesHooks).map((client) => connectHooks(client, request)),
    commands: connectCommands(request, clients),
  };
}

export function connectCommands(request: Request, clients = installedClients(request)): Connection[] {
  return clients.filter(({ learnCommand }) => learnCommand).map((client) => connectCommand(client, request));
}

async function connectFully(asked: z.output<typeof input>, request: Request, context: Context): Promise<AutoConnection> {
  // An agent such as Letta Code has sessions to read and no config to write.
  const captureOnly = !findClient(asked.agent) && findSource(asked.agent);
  const clients = isAuto(asked.agent) ? installedClients(request) : captureOnly ? [] : [clientNamed(asked.agent)];
  return {
    mode: "auto",
    target: asked.agent,
    adapters: await connectCapture(isAuto(asked.agent) ? "auto" : (clients[0]?.source ?? asked.agent), asked, context),
    ...connectEverywhere(request, clients),
  };
}

async function connectCapture(
  name: string,
  { path, dry_run }: z.output<typeof input>,
  context: Context,
): Promise<AutoConnection["adapters"]> {
  const source = findSource(name);
  if (name !== "auto" && !source) return [{ name, status: "unsupported_platform" }];
  if (source && !path && !detect(source, context.env)) return [{ name: source.id, status: "path_not_found" }];
  return (await call(connectAgent, { agent: name, path, dry_run }, context)).adapters;
}

/**
 * The input for `adapter` mode, with the client's name mapped to its source's. Refuses a config path, which that mode never
 * edits, and a client that has no source.
 */
function forCapture<Asked extends { agent: string; config_path?: string }>(asked: Asked): Asked {
  const client = findClient(asked.agent);
  const remedy = `Add --mode mcp to connect ${client?.name ?? "an agent"} over MCP.`;
  if (asked.config_path) throw new LerimError("usage", `A config path is for an MCP entry. ${remedy}`);
  if (client && !client.source) throw new LerimError("usage", `Lerim cannot read ${client.name}'s own sessions. ${remedy}`);
  return { ...asked, agent: client?.source ?? asked.agent };
}

function installedClients({ env, configPath }: Request): Client[] {
  if (configPath)
    throw new LerimError("usage", "A config belongs to one agent. Run: lerim connect AGENT --mode mcp --config-path FILE");
  return CLIENTS.filter((client) => isInstalled(client, env));
}

function takesHooks(client: Client): boolean {
  return Boolean(client.hooks ?? client.plugin);
}

function isAuto(name: string): boolean {
  return name.toLowerCase() === "auto";
}
