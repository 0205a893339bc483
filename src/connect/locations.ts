import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { applicationData, type Environment, pathVariable, xdgConfig } from "../core/environment.js";
import { mayHoldEntry } from "./config-file.js";

const VS_CODES = ["Code", "Code - Insiders", "VSCodium"];
const EXTENSION_HOSTS = [...VS_CODES, "Cursor", "Windsurf"];

export type Location = (env: Environment) => string;

/** A folder under the user's home, unless the environment variable overrides it. */
export function movable(variable: string, ...path: string[]): Location {
  return (env) => pathVariable(env, variable) ?? join(env.home, ...path);
}

export function within(folder: Location, ...path: string[]): Location {
  return (env) => join(folder(env), ...path);
}

/** Picks among config files that a client merges: one that has Lerim's entry, else the first that exists, else the last name. */
export function firstOf(folder: string, names: [...string[], string]): string {
  const files = names.map((name) => join(folder, name));
  const existing = files.filter(existsSync);
  return existing.find(mayHoldEntry) ?? existing[0] ?? (files.at(-1) as string);
}

/** The list, or the fallback where it is empty. */
export function orElse(files: string[], fallback: string): string[] {
  return files.length > 0 ? files : [fallback];
}

export function subfolders(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const entries = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return entries.map((entry) => join(folder, entry.name)).sort();
}

export const vsCodeUser: Location = (env) => join(applicationData(env), "Code", "User");

/** The settings folder of each installed edition, and of each of its profiles. */
export function vsCodeProfiles(env: Environment, products = VS_CODES): string[] {
  const users = products.map((product) => join(applicationData(env), product, "User")).filter(existsSync);
  return users.flatMap((user) => [user, ...subfolders(join(user, "profiles")).filter((folder) => !folder.endsWith("builtin"))]);
}

export function extensionFolders(env: Environment, extension: string): string[] {
  return vsCodeProfiles(env, EXTENSION_HOSTS)
    .map((profile) => join(profile, "globalStorage", extension))
    .filter(existsSync);
}

export const claudeDesktop: Location = (env) => {
  const packages = env.platform === "win32" ? subfolders(join(localData(env), "Packages")) : [];
  const packaged = packages.find((folder) => /[\\/]Claude_[^\\/]+$/.test(folder));
  return join(packaged ? join(packaged, "LocalCache", "Roaming") : applicationData(env), "Claude");
};

export const clineSettings: Location = (env) => {
  const data = pathVariable(env, "CLINE_DATA_DIR") ?? join(movable("CLINE_DIR", ".cline")(env), "data");
  return pathVariable(env, "CLINE_MCP_SETTINGS_PATH") ?? join(data, "settings", "cline_mcp_settings.json");
};

export const devin: Location = (env) => join(env.platform === "win32" ? applicationData(env) : xdgConfig(env), "devin");

export const goose: Location = (env) => {
  const root = pathVariable(env, "GOOSE_PATH_ROOT");
  if (root) return join(root, "config");
  return env.platform === "win32" ? join(applicationData(env), "Block", "goose", "config") : join(xdgConfig(env), "goose");
};

export const hermes: Location = (env) =>
  pathVariable(env, "HERMES_HOME") ?? (env.platform === "win32" ? join(localData(env), "hermes") : join(env.home, ".hermes"));

/** OpenClaw reads a legacy folder only while `.openclaw` is absent, so creating `.openclaw` would hide the user's setup. */
export const openClawConfig: Location = (env) => {
  const home = movable("OPENCLAW_HOME")(env);
  const folders = [".openclaw", ".clawdbot", ".moltbot"].map((name) => join(home, name));
  const state = pathVariable(env, "OPENCLAW_STATE_DIR") ?? folders.find(existsSync) ?? join(home, ".openclaw");
  const files = ["openclaw.json", "clawdbot.json", "moltbot.json"].map((name) => join(state, name));
  return pathVariable(env, "OPENCLAW_CONFIG_PATH") ?? files.find(existsSync) ?? join(state, "openclaw.json");
};

export const zed: Location = (env) => {
  if (env.platform === "win32") return join(applicationData(env), "Zed");
  if (env.platform === "darwin") return join(env.home, ".config", "zed");
  return join(pathVariable(env, "FLATPAK_XDG_CONFIG_HOME") ?? xdgConfig(env), "zed");
};

function localData(env: Environment): string {
  return movable("LOCALAPPDATA", "AppData", "Local")(env);
}
