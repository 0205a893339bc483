import { oneLine, printable, shorten } from "../core/text.js";

/** Lines that a client adds around a tool result, and hints, echoed commands, stack frames and log lines. */
const BOOKKEEPING =
  /^(?:error: )?(?:(?:process )?exit(?:ed with)? code|wall time|chunk id|original token count|total output lines|output:)|^\W*$|^[$>] |^(?:warn(?:ing)?|hint|note|usage|at)\b|^\[(?!error|fatal)[^\]]*\] (?!error|fatal)/i;
/** A line that says that something failed, but not why. */
const BARE_FAILURE =
  /^\W*(?:\S+ )?(?:errors?|fail(?:ed|ure)?)\W*$|^\W*FAIL|\b(?:exit(?:ed)?(?: with)?(?: exit| error)? (?:code|status)|command failed|(?:build|merge|tests?|checks?|task|script|hook|step|run) failed|failed to (?:push some|compile)|errors? (?:found|generated|during)|found \d+ errors?|\d+ (?:errors?|failed|fail|problems?)\b|previous errors?)|\*\*\* .*Error \d/i;
const CAUSE =
  /error\b|\bfatal\b|\bfail(?:ed|s|ure)?\b|denied|not found|no such|no match|cannot|can't|could not|unable|invalid|illegal|unknown|unrecognized|unexpected|refused|missing|ignored|exception\b|timed out|exceeds|does not exist|is a directory|not (?:a|allowed|permitted|supported)\b|already|blocked/i;
/** The usual form of a program's error message: `git: …`, `fatal: …`, `TypeError: …`, `(eval):1: …`. */
const DIAGNOSTIC = /^[\w./()[\]-]+(?::\d+)*: \S/;
/** A line of a file or a diff, printed by an earlier command in the same call. */
const SOURCE_CODE =
  /^(?:\S+:)?\d+[:-](?! )|^\d+[ \t→|]|^(?:\/\/|[*+#|-])|[{;,(]$|:=|=>|\b(?:throw|return|catch|import|func)\b.*[({]/;
/** The person or the client cancelled the call, so the output says nothing about the command. */
const STOPPED =
  /user (?:doesn't want|rejected|denied)|interrupted by user|rejected by user|sibling tool call|cancelled: parallel/i;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with one.
const COLOUR = /\x1b\[[\d;]*m/g;

/** The line of a failed call's output that says why it failed. */
export function causeIn(output: string): string | undefined {
  if (STOPPED.test(output)) return undefined;
  const all = output
    .replace(/<\/?tool_use_error>/g, "")
    .replace(COLOUR, "")
    .split("\n")
    .map((line) => oneLine(printable(messageIn(line))));
  const causes = all.flatMap((line, at) => {
    // A line that ends in a colon continues on the next.
    const whole = line.endsWith(":") ? `${line} ${all[at + 1] ?? ""}`.trim() : line;
    return CAUSE.test(line) && ![BOOKKEEPING, BARE_FAILURE, SOURCE_CODE].some((other) => other.test(line)) ? whole : [];
  });
  const line = causes.find((one) => DIAGNOSTIC.test(one)) ?? causes[0];
  return line && shorten(line, 200);
}

/** Extracts the `message` field if the line is a JSON reply from an API. */
function messageIn(line: string): string {
  const message = /^\s*[{[].*?"message": ?"((?:[^"\\]|\\.)+)/.exec(line)?.[1];
  return message ? `error: ${message}` : line;
}
