import type { FailedCall, PlacedTurn } from "../../store/sessions/symptoms.js";
import { causeIn } from "../../text/error-output.js";
import { culpritOf, suspectsOf } from "./blame.js";

/** An edit that did not fit its file. It happens in any project, and the agent mends it with its next call. */
const EDIT_SLIP = /string to replace|not been read|read it again|old_?string|no changes to make|expected lines|old text/i;
/** Errors about a missing or unusable path. These are grouped by their path, which is masked in other errors. */
const ABOUT_A_PATH =
  /no such file|does not exist|not found|is a directory|not a directory|ENOENT|EISDIR|cannot find|permission denied/i;
/** A compiler's, linter's or test's complaint about the code being written. */
const ABOUT_THE_CODE =
  /^(?:\S+ )?\S+\.[a-z]\w{0,4}(?::\d+|\(\d+,\d+\))|\bassert|\bexpect(?:ed)?\(|\b(?:Syntax|Type|Key|Name|Reference|Index|Attribute|Value|JSONDecode)Error\b/i;
/** Whether such an error says what is missing: a path, a quoted name, a program, or a name between or after colons. */
const NAMES_IT = /[/'"`]|command not found|: \S+(?::|$)/;
/** Any command can time out by chance, so a timeout is reported only for one command in three sessions or more. */
const TIMEOUT = /time(?:d )?out\b.*\b(?:exceeded|after)|timed out|deadline exceeded/i;
const LEAST_WORDS = 3;

/** Calls that failed for one cause in several sessions. */
export interface Failure {
  /** Undefined if different commands failed this way, or if it is unclear which command of a chain did. */
  command: string | undefined;
  /** The error line of the latest occurrence. */
  cause: string;
  scope_id: string;
  /** The occurrences. `text` is each one's error line, and `command` the command that failed, if that is clear. */
  times: (PlacedTurn & { command?: string })[];
}

export function groupFailures(calls: (FailedCall & { scope_id: string })[]): Failure[] {
  const byCause = new Map<string, { call: (typeof calls)[number]; cause: string }[]>();
  for (const call of calls) {
    const cause = causeIn(call.text);
    const signature = cause && signatureOf(cause);
    if (!cause || !signature) continue;
    const key = `${call.scope_id} ${signature}`;
    if (!byCause.get(key)?.push({ call, cause })) byCause.set(key, [{ call, cause }]);
  }
  return [...byCause.values()].flatMap((alike) => {
    const last = alike.toSorted((a, b) => (a.call.at ?? "").localeCompare(b.call.at ?? "")).at(-1);
    const sessions = new Set(alike.map(({ call }) => call.session_key)).size;
    if (!last || sessions < 2) return [];
    const suspects = alike.map(({ call, cause }) => suspectsOf(call, cause));
    const command = culpritOf(suspects);
    if (TIMEOUT.test(last.cause) && (sessions < 3 || !command)) return [];
    return {
      command,
      cause: last.cause,
      scope_id: last.call.scope_id,
      times: alike.map(({ call: { session_key, turn, speaker, at }, cause }, index) => ({
        session_key,
        turn,
        speaker,
        at,
        command: culpritOf(suspects.slice(index, index + 1)),
        text: cause,
      })),
    };
  });
}

/**
 * The key by which failures are grouped: the error's first sentence, with paths, hashes and numbers masked.
 * Undefined for a failed edit, an error in the code being written, or a message too vague to identify a cause.
 */
function signatureOf(cause: string): string | undefined {
  if (EDIT_SLIP.test(cause) || ABOUT_THE_CODE.test(cause)) return undefined;
  // Later sentences give advice, which changes between a program's versions.
  const [statement = ""] = cause.replace(/^error: /i, "").split(/(?<=[\w)'"])\. (?=[A-Z])/);
  const masked = ABOUT_A_PATH.test(statement)
    ? // Keep only the last two parts of a path, since checkouts of one project are in different folders.
      statement.replace(/(?:[^\s'"/]*\/)+(?=[^\s'"/]+\/[^\s'"/:])/g, "")
    : statement.replace(/\S*[/*]\S*|'[^'\s]*[.\d][^'\s]*'/g, "_");
  const namesNothing = ABOUT_A_PATH.test(statement) && !NAMES_IT.test(statement);
  const signature = masked.replace(/\b[\da-f]{7,}\b|\d+(?:\.\d+)*/g, "0").replace(/\.$/, "");
  return namesNothing || signature.split(" ").length < LEAST_WORDS ? undefined : signature;
}
