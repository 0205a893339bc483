import { learnCommandIn } from "../core/reading/unread.js";
import type { Client } from "./client.js";
import { CLIENTS } from "./clients.js";
import { trustRemedy } from "./connect.js";
import { inspectPiece, type PieceState } from "./inspect.js";
import type { Piece } from "./piece.js";
import { commandPieces, hookPieces, type Setup, serverPieces, trustPieces } from "./pieces.js";
import { addPiece } from "./writer.js";

export interface Finding {
  code: string;
  /** A `problem` makes `lerim doctor` exit 1. A `notice` may be intentional. */
  severity: "problem" | "notice";
  message: string;
  remedy: string;
  /** Set where the remedy is safe to apply without asking. */
  fix?: () => unknown;
}

/** Checks Lerim's entries in every client's settings. A missing entry is not a finding. */
export function clientFindings(setup: Setup): Finding[] {
  const everywhere = { ...setup, everywhere: true };
  const findings = CLIENTS.flatMap((client) => {
    const pieces = [...serverPieces(client, everywhere), ...hookPieces(client, everywhere)];
    return [
      ...pieces.flatMap((piece) => pieceFindings(client, piece, setup)),
      ...trustFindings(client, everywhere),
      ...commandFindings(client, setup),
    ];
  });
  // Several clients or pieces can share a file and report the same fault, so drop duplicate messages.
  return findings.filter((finding, at) => findings.findIndex(({ message }) => message === finding.message) === at);
}

function pieceFindings(client: Client, piece: Piece, { env }: Setup): Finding[] {
  const state = inspectPiece(piece);
  if (state.parse_error) {
    return [
      { code: "config_invalid", severity: "problem", message: state.parse_error, remedy: `Correct ${piece.file} in an editor.` },
    ];
  }
  const blocked = state.notes.map((note): Finding => {
    return {
      code: "entry_blocked",
      severity: "notice",
      message: note,
      remedy: `Change that setting, then restart ${client.name}.`,
    };
  });
  const fault = faultOf(state);
  if (!fault) return blocked;
  const rewrite = `lerim connect ${client.id} --mode ${piece.kind === "mcp" ? "mcp" : "plugin"}`;
  const fix = (): unknown => addPiece(piece, { env, owner: client.id, dryRun: false });
  // A working entry that differs may start another copy of Lerim on purpose, so it is not fixed automatically.
  const remedy =
    fault.code !== "entry_differs" ? { remedy: "Run: lerim doctor --fix", fix } : { remedy: `To use this one, run: ${rewrite}` };
  return [{ ...fault, message: `${piece.file} ${fault.message}`, ...remedy }, ...blocked];
}

function faultOf({
  present,
  configured,
  outdated,
  python,
  missing,
  kind,
}: PieceState): Pick<Finding, "code" | "severity" | "message"> | undefined {
  if (!present || configured) return undefined;
  const what = kind === "mcp" ? "an MCP entry that starts" : "hooks that start";
  if (python) return { code: "python_entry", severity: "problem", message: `has ${what} Python Lerim.` };
  if (missing.length > 0)
    return { code: "launcher_gone", severity: "problem", message: `has ${what} ${missing[0]}, which is gone.` };
  if (outdated) return { code: "entry_outdated", severity: "notice", message: "has an entry from an earlier version of Lerim." };
  return { code: "entry_differs", severity: "notice", message: `has ${what} Lerim in another way than this copy would.` };
}

function commandFindings(client: Client, setup: Setup): Finding[] {
  const wanted = commandPieces(client, setup).filter((piece) => !inspectPiece(piece).configured);
  if (wanted.length === 0 || !serverPieces(client, setup).some((piece) => inspectPiece(piece).present)) return [];
  return [
    {
      code: "command_missing",
      severity: "notice",
      message: `${client.name} lacks this version's ${learnCommandIn(client.id)}.`,
      remedy: "Run: lerim doctor --fix",
      fix: () => wanted.map((piece) => addPiece(piece, { env: setup.env, owner: client.id, dryRun: false })),
    },
  ];
}

function trustFindings(client: Client, setup: Setup): Finding[] {
  const hooks = hookPieces(client, setup).map(inspectPiece);
  return trustPieces(client, setup).flatMap((trust, at): Finding[] => {
    const { configured, notes, parse_error } = inspectPiece(trust);
    if (!hooks[at]?.present || parse_error || (configured && notes.length === 0)) return [];
    const message = notes[0] ?? `${client.name} does not trust Lerim's hooks in ${hooks[at].path}, so it skips them.`;
    return [{ code: "hooks_untrusted", severity: "problem", message, remedy: trustRemedy(client) }];
  });
}
