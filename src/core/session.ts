import { digest } from "./hash.js";
import type { JsonObject } from "./json.js";

/** `user` is only what a person wrote. What a client, a hook or another model put in that role is `system`. */
export type Speaker = "user" | "assistant" | "tool" | "system";

export interface Turn {
  speaker: Speaker;
  /** The source's own name for the role, such as `customer` or `subagent`. */
  actor: string;
  text: string;
  /** UTC, in ISO form. */
  at: string | null;
  /**
   * With the text, this identifies the turn in every copy of it, so that a fork's copy is not second evidence.
   * Where it is absent, `at` serves.
   */
  key?: string;
  /** Set on a turn read back from the store. It cannot be recomputed, since words may have been erased from the text. */
  fingerprint?: string;
  /** Withdrawn by a rewind or left on an abandoned branch. */
  rewound?: boolean;
  metadata?: TurnMetadata;
}

export interface TurnMetadata extends JsonObject {
  /** How a person's words arrived, when not as an ordinary prompt. */
  channel?: "queued" | "answer" | "refusal";
  /** The person stopped the agent just before this turn. */
  after_interrupt?: boolean;
  tool?: string;
  file?: string;
  /** For a tool call that writes the agent's to-do list or plan: the items that are not done. */
  todos?: string[];
  /** The turn is the result of a tool call that failed. */
  failed?: boolean;
  /** The turn is the agent's edit to an instruction or memory file, and holds the text that it wrote. */
  instruction_edit?: boolean;
  /** A person wrote it, though on the assistant's side of the chat, as support staff do. */
  person?: boolean;
  /** A customer wrote it, although the profile does not list its role under `outsiders`. */
  customer?: boolean;
  /** A program or an agent could have written it, so a record that rests on it can only be `suggested`. */
  unvouched?: boolean;
  /**
   * Reasons for `unvouched`: a script or an SDK ran the client, the client was observing another session, or the date is
   * impossible.
   */
  headless?: boolean;
  observer?: boolean;
  misdated?: boolean;
  /** The turn is one of an agent's own memory notes, read from its file. */
  note?: boolean;
  /** For a note: its heading or description, which also starts its text, and the type that the agent gave it. */
  topic?: string;
  note_type?: string;
  /** The slash command whose arguments are the turn's text. */
  command?: string;
  /** The subagent whose transcript the turn came from. */
  subagent?: string;
}

/** A conversation as every source delivers it. */
export interface Session {
  /** The client's own id. */
  id: string;
  cwd: string | null;
  /** The other machine on which `cwd` lies, as in an editor's SSH window. */
  host?: string;
  startedAt: string | null;
  title?: string;
  /** What the client recorded of the repository. It identifies the project when the folder has gone. */
  git?: {
    root?: string;
    remote?: string;
    /** The previous remote, if the git host reported that the repository had moved. */
    movedFrom?: string;
    branch?: string;
    /** The branch at the end of the session, if the client recorded a change of branch. */
    lastBranch?: string;
    /** Other checkouts of the repository. */
    worktrees?: string[];
    /** The short hashes of the commits that the session made, and of those that it saw in the history. */
    made?: string[];
    saw?: string[];
  };
  forkedFrom?: string;
  /** The id of the customer in the conversation (see `customer.ts`). */
  userId?: string;
  metadata?: JsonObject;
  turns: Turn[];
}

/**
 * `rewound` was withdrawn in the client, `missing` is no longer in the source, and `inherited` is a fork's copy of another
 * session's turn. `erased` was forgotten or has expired, and has no text. All keep their numbers, so that evidence never shifts.
 */
export type TurnState = "live" | "rewound" | "missing" | "inherited" | "erased";

export interface StoredTurn extends Omit<Turn, "key" | "rewound"> {
  /** From 1, in the order of first capture. */
  turn: number;
  state: TurnState;
  /** Equal in every copy of the turn. */
  fingerprint: string;
}

/** A session as Lerim keeps it. */
export interface StoredSession {
  key: number;
  session_id: string;
  agent: string;
  scope_id: string;
  /** The id of the customer in the conversation, or null. */
  user_id: string | null;
  profile: string;
  cwd: string | null;
  started_at: string | null;
  captured_at: string;
  content_hash: string;
  extracted_hash: string | null;
  /** The last turn that a reader has read; 0 if none has. */
  model_turn: number;
  turns: StoredTurn[];
}

/** The `content_hash` of a placeholder for a session on another machine, of which this store has only the quotes. */
export const QUOTED_ONLY = "";

/** The id prefix of a pseudo-session that holds the notes from one of an agent's memory files. */
export const NOTE_HOLDER = "memory-file-";

export function isNoteHolder(sessionId: string): boolean {
  return sessionId.startsWith(NOTE_HOLDER);
}

/** The turn without its text and metadata. It keeps its position in the session. */
export function erased<Kept extends Omit<StoredTurn, "turn">>(turn: Kept): Kept {
  return { ...turn, text: "", state: "erased", metadata: undefined };
}

/** The fingerprint of a turn imported from Python Lerim, which did not keep turn ids, so the turn is identified by its text. */
export function pythonFingerprint(sessionId: string, { speaker, text }: Pick<Turn, "speaker" | "text">): string {
  return `py${digest(sessionId, speaker, text)}`;
}

export function isFromPython({ fingerprint }: Pick<StoredTurn, "fingerprint">): boolean {
  return fingerprint.startsWith("py");
}

/** A tool call's text starts with the tool's name. A result in a trace may name its tool too, but only in `metadata`. */
export function isToolCall({ speaker, text, metadata }: Pick<Turn, "speaker" | "text" | "metadata">): boolean {
  return speaker === "tool" && metadata?.tool !== undefined && !metadata.failed && text.startsWith(metadata.tool);
}

/** The agent's turn that a person's turn answers. */
export function replyBefore({ turns }: StoredSession, { turn }: StoredTurn): StoredTurn | undefined {
  return turns.findLast(
    (one) => one.turn < turn && one.speaker === "assistant" && one.state !== "rewound" && !one.metadata?.subagent,
  );
}
