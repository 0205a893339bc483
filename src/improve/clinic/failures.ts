import type { FailedCall, PlacedTurn } from "../../store/sessions/symptoms.js";
import { causeIn } from "../../text/error-output.js";

const SHELL_CALL = /^\S*(?:bash|shell|exec|terminal|command)\S* (.+)/i;
const SETUP = /^(?:(?:\S*\/)?(?:ba|z)?sh -l?c ["']?|(?:cd|source|export) [^;&]+(?:&&|;) *|\w+=\S* +|timeout \S+ |sudo )+/;

/** One command that failed in one way, and each time that it did. */
export interface Failure {
  command: string;
  cause: string;
  scope_id: string;
  times: PlacedTurn[];
}

export function groupFailures(calls: (FailedCall & { scope_id: string })[]): Failure[] {
  const failures = new Map<string, Failure>();
  for (const { call, scope_id, ...turn } of calls) {
    const [command, cause] = [commandIn(call ?? ""), causeIn(turn.text)];
    if (!command || !cause) continue;
    // Line numbers, durations and ids differ between two runs that failed alike.
    const key = [scope_id, command, cause.replace(/\b[\da-f]{7,}\b|\d+/g, "0")].join("\0");
    const failure = failures.get(key) ?? { command, cause, scope_id, times: [] };
    failure.times.push({ ...turn, text: cause });
    failures.set(key, failure);
  }
  return [...failures.values()];
}

/** The program and its subcommands, as in `npm run build`. */
function commandIn(call: string): string | undefined {
  const [program, ...rest] = (SHELL_CALL.exec(call)?.[1] ?? "").replace(SETUP, "").split(" ");
  const end = rest.findIndex((word) => !/^[a-z][\w:-]*$/.test(word));
  return program && [program, ...rest.slice(0, Math.min(2, end < 0 ? 2 : end))].join(" ");
}
