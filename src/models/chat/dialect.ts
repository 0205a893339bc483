import type { Environment } from "../../core/environment.js";
import type { Outcome } from "../../runtime/watchdog.js";
import type { Question, Usage } from "./question.js";

/** Runs one client's CLI in a temporary folder. */
export interface Program {
  run(args: string[], input?: string): Promise<Outcome>;
  /** Writes a file for this run alone, and gives its path. */
  file(name: string, content: string): string;
  env: Environment;
}

export interface Choice {
  /** Undefined for the client's cheap default model. */
  model: string | undefined;
  effort: string;
}

export interface Reply {
  answer: unknown;
  usage: Usage;
  /** What the client said went wrong. */
  failure: string | undefined;
  /** The failure lies in the model's reply, not in the account or the CLI. */
  badReply?: boolean;
}

/** How to make one agent's CLI answer a question, with its tools, hooks, MCP servers and session file all turned off. */
export interface Dialect {
  command: string;
  /** The API key variable that a headless run bills, if it is set, instead of the signed-in account. */
  keyVariable: string;
  /** Says who pays for a run without `keyVariable`. Undefined if the CLI is not signed in. */
  payer(program: Program): Promise<string | undefined>;
  ask(program: Program, question: Question<unknown>, choice: Choice): Promise<Reply>;
}

/** Why a run failed, or undefined if it exited with 0. */
export function exitReason({ status, stderr }: Outcome): string | undefined {
  return status === 0 ? undefined : stderr.trim().slice(-300) || `exit status ${status}`;
}
