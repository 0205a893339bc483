import { join } from "node:path";
import { readOptional } from "./optional-file.js";

const ADDRESS = /^(?:[a-z+]+:\/\/(?:[^/]*@)?([^/:@]+)(?::\d+)?\/|(?:[^/@:]+@)?([^/:@\\]{2,}):(?!\/\/))(.+)$/i;
const PUBLIC_HOST = /(?:^|\.)(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|dev\.azure\.com|visualstudio\.com)$/;

/** Rewrites for hosts whose SSH and HTTPS URLs of one repository still differ after `remoteKey`. */
const SPELLINGS: [RegExp, string][] = [
  [/^(?:vs-)?ssh\.(?:dev\.azure|visualstudio)\.com\/v3\//, "dev.azure.com/"],
  [/^([\w-]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, "dev.azure.com/$1/"],
  [/\/_git\//, "/"],
  [/^(?:ssh|altssh|www)\.(?=[^/]+\.)/, ""],
  // An alias from ~/.ssh/config, as people with two accounts write it.
  [/^(github\.com|gitlab\.com|bitbucket\.org)[-_][^/.]+\//, "$1/"],
  [/^([^/]+)\/scm\/(?=[^/]+\/[^/]+$)/, "$1/"],
];

/** `host/owner/name`, free of protocol, port and credentials. A local path gives nothing. */
export function remoteKey(url: string): string | undefined {
  const address = ADDRESS.exec(url.trim());
  if (!address?.[3]) return undefined;
  return `${address[1] ?? address[2]}/${address[3].replace(/^\/|(?:\.git)?\/?$/g, "")}`.toLowerCase();
}

/** The canonical form of a remote's key, by which repositories are compared. */
export function usualRemote(key: string): string {
  return SPELLINGS.reduce((text, [spelling, usual]) => text.replace(spelling, usual), key);
}

/** The canonical key and, if its host is an alias in `~/.ssh/config`, also the key with the real host name. */
export function spellingsOf(key: string, home: string): string[] {
  const host = key.slice(0, key.indexOf("/"));
  const real = resolveSshAlias(host, readOptional(join(home, ".ssh", "config")));
  // An alias may point at a local tunnel shared by several servers, which differ only in the port that a key leaves out.
  const isRealHostUsable = real && (PUBLIC_HOST.test(real) || (!host.includes(".") && /\.[a-z]+$/.test(real)));
  return [...new Set([key, ...(isRealHostUsable ? [real + key.slice(host.length)] : [])].map(usualRemote))];
}

function resolveSshAlias(alias: string, sshConfig: string): string | undefined {
  let applies = false;
  for (const [, keyword, value = ""] of sshConfig.toLowerCase().matchAll(/^[ \t]*(host|match|hostname)[ \t=]+(.+)/gm)) {
    const words = value.replaceAll('"', "").trim().split(/\s+/);
    if (keyword !== "hostname") applies = keyword === "host" && words.includes(alias);
    else if (applies) return words[0]?.replaceAll("%h", alias);
  }
  return undefined;
}
