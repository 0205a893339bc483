export type ErrorCode =
  | "usage"
  | "not_found"
  | "forbidden"
  | "ambiguous"
  | "wrong_state"
  | "limit_exceeded"
  | "config_invalid"
  | "input_invalid"
  | "source_unreadable"
  | "store_unavailable"
  | "team_unavailable"
  | "model_unavailable"
  | "model_reply_invalid";

/** A failure that the user can act on. The message names the cause and the remedy; the code is stable. */
export class LerimError extends Error {
  override readonly name = "LerimError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** A flaw in an input that parsing continued past. The message never quotes the damaged text, which may hold a secret. */
export interface Warning {
  code:
    | "invalid_json_line"
    | "invalid_row"
    | "line_too_long"
    | "unknown_layout"
    | "unreadable"
    | "ambiguous_time"
    | "unknown_role";
  message: string;
  path?: string;
  line?: number;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
