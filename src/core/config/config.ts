import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Environment, lerimHome, pathVariable, resolvePath } from "../environment.js";
import { canonicalFolder } from "../projects/folders.js";
import { databaseUrl } from "./database-url.js";
import { readSettings, type Settings } from "./settings.js";
import { DEFAULT_SETTINGS } from "./settings-defaults.precomputed.js";

export const DEFAULT_EMBEDDING_MODEL: string = DEFAULT_SETTINGS.embeddings.model;

export type { Settings };

export interface RegisteredProject {
  name: string;
  path: string;
  type: "supported" | "custom";
  profile: string | undefined;
}

export interface Config {
  /** The config file that changed settings are written to. */
  file: string;
  /** The folder of the store, the caches and the workspace. */
  dataDir: string;
  /** Set where the store is a PostgreSQL database. It may hold a password. */
  databaseUrl?: string;
  projects: RegisteredProject[];
  /** Folders whose sessions are never captured. */
  excluded: string[];
  /** The person's home folder, where SSH keeps its aliases of hosts. */
  userHome: string;
  /** The settings of all config files, merged and with the defaults filled in. */
  settings: Settings;
}

/** `config.toml` in Lerim's home, then the file named by `LERIM_CONFIG`, which overrides it. Neither has to exist. */
export function configFiles(env: Environment): [string, ...string[]] {
  const override = pathVariable(env, "LERIM_CONFIG");
  return [join(lerimHome(env), "config.toml"), ...(override ? [override] : [])];
}

export function loadConfig(env: Environment): Config {
  const home = lerimHome(env);
  const files = configFiles(env);
  const settings: Settings = files.some(existsSync) ? readSettings(files) : JSON.parse(JSON.stringify(DEFAULT_SETTINGS));
  const folder = (path: string): string => canonicalFolder(/^[a-z]:[\\/]/i.test(path) ? path : resolvePath(env, path));
  if (settings.data.context_db_path) settings.data.context_db_path = resolvePath(env, settings.data.context_db_path);
  for (const [id, path] of Object.entries(settings.profiles)) {
    // A Lerim home copied from another machine still has the old paths of its profile files, so look for them in this home.
    const below = /[\\/]\.lerim[\\/](.+)$/.exec(path)?.[1];
    if (below && !existsSync(path) && existsSync(join(home, below))) settings.profiles[id] = join(home, below);
  }
  return {
    file: files[1] ?? files[0],
    dataDir: settings.data.dir ? resolvePath(env, settings.data.dir) : home,
    databaseUrl: databaseUrl(env),
    projects: Object.entries(settings.projects).map(([name, path]) => ({
      name,
      path: folder(path),
      type: settings.project_types[name]?.toLowerCase() === "custom" ? "custom" : "supported",
      profile: settings.project_profiles[name],
    })),
    excluded: settings.capture.exclude.map(folder),
    userHome: env.home,
    settings,
  };
}
