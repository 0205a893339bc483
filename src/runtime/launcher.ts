import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Environment, pathVariable } from "../core/environment.js";

/** The absolute paths with which a client can start Lerim, even with no PATH and none of the user's variables. */
export interface Launcher {
  node: string;
  script: string;
  /** LERIM_HOME, where it is set. */
  home?: string;
}

/** `either` is for a client that uses Git Bash where it is installed, and otherwise PowerShell. */
export type Shell = "posix" | "powershell" | "either";

const VERSIONED = /[\\/](?:[a-z]+-)?v?\d+(?:\.\d+)+[^\\/]*|fnm_multishells/;

export function currentLauncher(env: Environment): Launcher {
  const home = pathVariable(env, "LERIM_HOME");
  return { node: stableNodePath(env, process.execPath), script: programPath(), ...(home && { home }) };
}

export function programPath(): string {
  // This runs from dist/, which has a package.json of its own, or from a folder of src/.
  let folder = dirname(dirname(fileURLToPath(import.meta.url)));
  while (!existsSync(join(folder, "package.json")) && dirname(folder) !== folder) folder = dirname(folder);
  return join(folder, "dist", "cli.js");
}

/** A path to this Node that survives upgrades: a symlink to it with no version in its name, or else `node` itself. */
export function stableNodePath(env: Environment, node: string): string {
  const links = [
    node.replace(/\/Cellar\/([^/]+)\/[^/]+/, "/opt/$1"),
    node.replace(/node-versions([\\/])[^\\/]+[\\/]installation/, "aliases$1default"),
    node.replace(/^\/snap\/node\/\d+/, "/snap/node/current"),
    ...["current", "lts", "latest"].map((name) => node.replace(VERSIONED, `/${name}`)),
    ...(env.vars.PATH ?? "").split(delimiter).map((folder) => join(folder, env.platform === "win32" ? "node.exe" : "node")),
  ];
  const isSame = (link: string): boolean => existsSync(link) && realpathSync(link) === realpathSync(node);
  return links.find((link) => isAbsolute(link) && !VERSIONED.test(link) && isSame(link)) ?? node;
}

export function shellCommand(words: string[], shell: Shell): string {
  // PowerShell reads a first word that starts with a quote as a string, so quote only the parts that need it: C:/Program' 'Files.
  if (shell === "either")
    return words
      .map((word) => word.replace(/(['‘’]+)|[^\w./:'‘’-]+/g, (part, quotes) => (quotes ? `"${part}"` : `'${part}'`)))
      .join(" ");
  const escaped =
    shell === "posix" ? (word: string) => word.replaceAll("'", "'\\''") : (word: string) => word.replace(/['‘’]/g, "$&$&");
  const line = words.map((word) => (/^[\w./:-]+$/.test(word) ? word : `'${escaped(word)}'`)).join(" ");
  return shell === "powershell" && line.startsWith("'") ? `& ${line}` : line;
}

/** The words of a line that `shellCommand` wrote. */
export function shellWords(line: string): string[] {
  const words = line.replace(/^& /, "").match(/(?:'[^']*'|"['‘’]+"|\\'|[^\s'])+/g) ?? [];
  const unquoted = (_part: string, single?: string, double?: string): string => single?.replaceAll("''", "'") ?? double ?? "'";
  return words.map((word) => word.replace(/'((?:[^']|'')*)'|"(['‘’]+)"|\\'/g, unquoted));
}
