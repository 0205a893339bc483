import { WORKSPACE_VARIABLE } from "../core/environment.js";
import type { JsonObject } from "../core/json.js";
import type { EntryShape } from "./client.js";

export const plain: EntryShape = { launch: (command, args) => ({ command, args }), environmentKey: "env" };

/** For a client that starts servers in the home folder: it expands this placeholder, which tells Lerim the project. */
export const inWorkspace: EntryShape = { ...plain, variables: { [WORKSPACE_VARIABLE]: `\${workspaceFolder}` } };

export const typed: EntryShape = { launch: (command, args) => ({ type: "stdio", command, args }), environmentKey: "env" };

export const commandList: EntryShape = {
  launch: (command, args) => ({ type: "local", command: [command, ...args] }),
  environmentKey: "environment",
};

/** Raises the output limit: for a model that it does not know, Codex truncates a page of history at 12,000 bytes. */
export const codexServer: EntryShape = { ...plain, nested: [[["tools", "lerim_learn_next", "output_token_limit"], 10_000]] };

export const gooseExtension: EntryShape = {
  launch: (cmd, args) => ({ type: "stdio", name: "lerim", cmd, args }),
  defaults: { enabled: true, envs: {}, timeout: 300 },
  environmentKey: "envs",
};

export function withDefaults(shape: EntryShape, defaults: JsonObject): EntryShape {
  return { ...shape, defaults };
}
