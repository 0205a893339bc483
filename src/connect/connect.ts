import { existsSync } from "node:fs";
import { LerimError } from "../core/errors.js";
import { learnCommandIn } from "../core/reading/unread.js";
import type { Client } from "./client.js";
import { CLIENTS } from "./clients.js";
import { inspectPiece } from "./inspect.js";
import type { Piece } from "./piece.js";
import { commandPieces, hookPieces, type Setup, serverPieces, trustPieces } from "./pieces.js";
import { freshEntry } from "./server-entry.js";
import { addPiece, type FileResult, removePiece, type Status, type WriteOptions } from "./writer.js";

export type Part = "mcp" | "hooks" | "command";

export interface Request extends Setup {
  dryRun: boolean;
  /** The user asked for the client to trust Lerim's hooks. */
  trustHooks?: boolean | undefined;
}

/** The result of connecting or disconnecting one part. `config_path` and `backup_path` refer to its first changed file. */
export interface Connection {
  name: string;
  display_name: string;
  part: Part;
  config_path: string;
  status: Status | "manual" | "failed";
  installed: boolean;
  already_configured: boolean;
  dry_run: boolean;
  backup_path: string | null;
  message: string;
  diff: string;
  notes: string[];
  files: FileResult[];
}

const PHRASES: Record<Status, string> = {
  would_create: "would create",
  would_update: "would update",
  would_remove: "would be taken out of",
  installed: "added to",
  updated: "updated in",
  removed: "taken out of",
  already_configured: "already in",
  not_configured: "not in",
  verification_failed: "could not be read back from",
};
const LABELS = { mcp: "MCP entry", hooks: "Hooks", trust: "Hook trust", plugin: "Plugin", skill: "Skill", command: "Command" };

export function connectServer(client: Client, request: Request): Connection {
  const [{ manual, entry, files }] = client.places;
  if (!manual) return apply(client, "mcp", request, serverPieces(client, request), addPiece);
  const message = `${manual.reason}\n\n${manual.snippet(freshEntry(entry, request.launcher)).trimEnd()}`;
  return { ...summarise(client, "mcp", request, []), config_path: files(request.env)[0] ?? "", status: "manual", message };
}

export function connectHooks(client: Client, request: Request): Connection {
  const trust = trustPieces(client, request);
  const result = apply(
    client,
    "hooks",
    request,
    [...hookPieces(client, request), ...(request.trustHooks ? trust : [])],
    addPiece,
  );
  if (result.status === "failed" || request.trustHooks || trust.every((piece) => inspectPiece(piece).configured)) return result;
  return { ...result, notes: [...result.notes, `${client.name} skips hooks until you trust them.\n${trustRemedy(client)}`] };
}

export function connectCommand(client: Client, request: Request): Connection {
  const pieces = commandPieces(client, request);
  const result = apply(client, "command", request, pieces, addPiece);
  return pieces.length > 0
    ? result
    : { ...result, message: `Command: ${learnCommandIn(client.id)} is your own, and was left as it is` };
}

export function disconnect(client: Client, part: Part, request: Request): Connection {
  const setup = { ...request, everywhere: true };
  // Trust entries are located by the hooks' positions, so they must be removed before the hooks.
  const finders = { mcp: [serverPieces], hooks: [trustPieces, hookPieces], command: [commandPieces] }[part];
  return apply(
    client,
    part,
    request,
    finders.flatMap((find) => find(client, setup)),
    removePiece,
  );
}

/** Tells the person how to start a reading: the command in each client that has it installed, or else a prompt for any agent. */
export function howToLearn(setup: Pick<Setup, "env">): string {
  const ready = CLIENTS.filter((client) => commandPieces(client, setup).some(({ file }) => existsSync(file)));
  const ways = [...new Set(ready.map(({ id }) => learnCommandIn(id)))].map((typed) => {
    const names = ready.filter(({ id }) => learnCommandIn(id) === typed).map(({ name }) => name);
    return `${typed} in ${[names.slice(0, -1).join(", "), names.at(-1)].filter(Boolean).join(" or ")}`;
  });
  return ways.length > 0
    ? `type ${ways.join(", or ")}`
    : 'tell an agent that is connected to Lerim: "Have Lerim learn from this project\'s history"';
}

export function hasFailed({ status }: Connection): boolean {
  return status === "failed" || status === "verification_failed";
}

export function trustRemedy({ id, name }: Client): string {
  return `Review them with /hooks in ${name}, or run: lerim connect ${id} --mode plugin --trust-hooks`;
}

export function describeFile({ kind, status, path }: FileResult): string {
  return `${LABELS[kind]}: ${PHRASES[status]} ${path}`;
}

/** Writes each piece. An error in one file is reported, and does not stop the other files. */
function apply(
  client: Client,
  part: Part,
  request: Request,
  pieces: Piece[],
  write: (piece: Piece, options: WriteOptions) => FileResult,
): Connection {
  const options = { env: request.env, owner: client.id, dryRun: request.dryRun, force: request.force ?? false };
  const files: FileResult[] = [];
  const refusals: { path: string; message: string }[] = [];
  for (const piece of pieces) {
    try {
      files.push(write(piece, options));
    } catch (error) {
      if (!(error instanceof LerimError)) throw error;
      refusals.push({ path: piece.file, message: error.message });
    }
  }
  const result = summarise(client, part, request, files);
  if (!refusals[0]) return result;
  const message = [...files.map(describeFile), ...new Set(refusals.map((refusal) => refusal.message))].join("\n");
  return { ...result, config_path: refusals[0].path, status: "failed", installed: false, already_configured: false, message };
}

function summarise(client: Client, part: Part, request: Request, files: FileResult[]): Connection {
  const changed = files.filter(({ status }) => status !== "already_configured" && status !== "not_configured");
  const first = files.find(({ status }) => status === "verification_failed") ?? changed[0] ?? files.at(-1);
  const status = first?.status ?? "not_configured";
  const worthReporting = files.filter((file) => file === first || file.status !== "not_configured");
  return {
    name: client.id,
    display_name: client.name,
    part,
    config_path: first?.path ?? "",
    status,
    installed: status === "installed" || status === "updated" || status === "already_configured",
    already_configured: status === "already_configured",
    dry_run: request.dryRun,
    backup_path: first?.backup_path ?? null,
    message: worthReporting.map(describeFile).join("\n") || "Lerim has written nothing for this agent.",
    diff: files.map(({ diff }) => diff).join(""),
    notes: files.flatMap(({ notes }) => notes),
    files,
  };
}
