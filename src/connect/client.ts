import type { Environment } from "../core/environment.js";
import type { JsonObject } from "../core/json.js";
import type { Shell } from "../runtime/launcher.js";
import type { Document } from "./document.js";
import type { LearnCommand } from "./learn-command.js";
import type { Path, Syntax } from "./syntax/syntax.js";

/** An agent program that Lerim can connect to. */
export interface Client {
  id: string;
  name: string;
  aliases: string[];
  docs: string;
  /** The id of the source that reads its sessions, where there is one. */
  source?: string;
  /** A chat application, whose agent has no transcript that it could submit. */
  recallOnly?: boolean;
  /** Paths, any of which shows that the client is installed. */
  signs(env: Environment): string[];
  /** The config locations where it lists MCP servers. The first is the one that its current version uses. */
  places: [Place, ...Place[]];
  hooks?: HookSettings;
  plugin?: { file(env: Environment): string; body: string };
  learnCommand?: LearnCommand;
}

export interface Place {
  /** Every file that the client reads on this machine, whether or not it exists yet. */
  files(env: Environment): string[];
  /** Maps a path that the user gave to the file to edit. Undefined if that path belongs to another of the client's places. */
  named?(file: string): string | undefined;
  syntax: Syntax;
  /** The key path of the map of servers. */
  key: Path;
  entry: EntryShape;
  /** A newer layout of the same file, used if its key is present. */
  successor?: Pick<Place, "key" | "entry">;
  /** Set if Lerim cannot edit the file safely: the reason, and the text for the user to paste. */
  manual?: { reason: string; snippet(entry: JsonObject): string };
  /** Describes the settings in the file that would stop the client from loading the entry. */
  obstacles?(document: Document): string[];
}

export interface EntryShape {
  /** The fields that start Lerim. An update rewrites these. */
  launch(command: string, args: string[]): JsonObject;
  /** Fields that are written only if absent, so that the user's own values are kept. */
  defaults?: JsonObject;
  /** Defaults for nested keys. In TOML each gets its own table header, so that the user can add sibling tables. */
  nested?: [Path, number][];
  /** Set in the server's environment. */
  variables?: Record<string, string>;
  environmentKey: string;
}

export interface HookSettings {
  /** The client's key in `PROTOCOLS`, which is passed to the hook command as `--agent`. */
  agent: string;
  file(env: Environment): string;
  syntax: Syntax;
  /** Whether each handler is wrapped in a group: `{ hooks: [handler] }`. */
  grouped: boolean;
  /** A handler's fields besides its command. */
  handler: JsonObject;
  /** Top-level fields that the file needs. */
  required?: JsonObject;
  windowsShell: Shell;
  /** The name of the file, in the same folder as `file`, in which the client records the hooks that the user trusts. */
  trustFile?: string;
  /** A setting that, at this value, switches every hook off. */
  offSwitch?: { path: Path; value: boolean };
}
