/** An agent's call of one of its own tools, as reported to a hook. */
export interface ToolCall {
  name: string;
  input: unknown;
  /** The tool has not run yet, so the call can still be refused. */
  pending: boolean;
  output: string;
  failed: boolean;
}

/** The input keys in which clients' tools take a file path. */
export const FILE_KEYS = ["file_path", "filePath", "path", "target_file", "targetFile", "relativeWorkspacePath", "notebook_path"];
/** The lines of an `apply_patch` envelope that name a file. */
export const PATCHED_FILES = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;
