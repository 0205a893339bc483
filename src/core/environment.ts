import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** All that Lerim takes from the process it runs in. It is passed as an argument, so that tests can describe any machine. */
export interface Environment {
  home: string;
  cwd: string;
  /** As `process.platform` names it. */
  platform: string;
  vars: Readonly<Record<string, string | undefined>>;
}

/** The environment variable that gives an MCP server its working folder. */
export const WORKSPACE_VARIABLE = "LERIM_WORKSPACE";

export function currentEnvironment(): Environment {
  return { home: homedir(), cwd: process.cwd(), platform: process.platform, vars: process.env };
}

/** An absolute path from one that a person typed: `~` is the home folder, and a relative path starts at the working folder. */
export function resolvePath(env: Environment, path: string): string {
  return resolve(env.cwd, /^~(?:$|[\\/])/.test(path) ? join(env.home, path.slice(1)) : path);
}

/** The path in an environment variable. An empty value counts as unset, as it does for the clients. */
export function pathVariable(env: Environment, name: string): string | undefined {
  const value = env.vars[name];
  return value ? resolvePath(env, value) : undefined;
}

export function xdgConfig(env: Environment): string {
  return pathVariable(env, "XDG_CONFIG_HOME") ?? join(env.home, ".config");
}

export function xdgData(env: Environment): string {
  return pathVariable(env, "XDG_DATA_HOME") ?? join(env.home, ".local", "share");
}

/** Where desktop applications keep their settings and state. */
export function applicationData(env: Environment): string {
  if (env.platform === "darwin") return join(env.home, "Library", "Application Support");
  if (env.platform === "win32") return pathVariable(env, "APPDATA") ?? join(env.home, "AppData", "Roaming");
  return xdgConfig(env);
}

export function lerimHome(env: Environment): string {
  return pathVariable(env, "LERIM_HOME") ?? join(env.home, ".lerim");
}

/** The environment for a server: its working folder is the user's home, since its callers do not work where it was started. */
export function outsideAnyProject(env: Environment): Environment {
  const paths = { LERIM_CONFIG: pathVariable(env, "LERIM_CONFIG"), LERIM_MODELS_DIR: pathVariable(env, "LERIM_MODELS_DIR") };
  return { ...env, cwd: env.home, vars: { ...env.vars, ...paths, LERIM_HOME: lerimHome(env) } };
}
