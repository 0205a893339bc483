const MB = 1024 * 1024;

/** Input past these is refused, or for one line skipped and reported. docs/concepts.md states them. */
export const LIMITS = {
  lineBytes: 32 * MB,
  documentBytes: 256 * MB,
  submissionBytes: 32 * MB,
  requestBytes: MB,
  /** Room for the largest trace once JSON has escaped it. */
  traceRequestBytes: 64 * MB,
  instructionBytes: MB,
  notesBytes: 4 * MB,
  /** A session's id and its agent's name must fit into one entry of a PostgreSQL index, which holds 2,704 bytes. */
  nameBytes: 1200,
  nesting: 200,
  queryCharacters: 32_000,
  quoteCharacters: 400,
  excerptCharacters: 800,
  titleCharacters: 120,
  bodyCharacters: 850,
  /** Claude Code silently replaces hook output of more than 10,000 characters with a preview. */
  injectionCharacters: 9500,
  changesInReply: 500,
  quotesInChange: 20,
} as const;

export function megabytes(bytes: number): string {
  return `${Math.ceil(bytes / MB)} MB`;
}
