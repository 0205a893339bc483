import type { FailedCall } from "../../store/sessions/symptoms.js";
import { commandsIn } from "../../text/shell.js";

const SHELL_CALL = /^\S*(?:bash|shell|exec|terminal|command)\S* (.+)/i;
const SHELL_TOOL = /bash|shell|exec|terminal|command/i;
/** Commands that prepare for another or filter its output. They are blamed only if the error names them. */
const SCAFFOLDING = /^(?:cd|source|\.|export|set|echo|printf|sleep|true|head|tail|tee|wc|sort|(?:ba|z)?sh|for|done|fi)$/;

/**
 * The commands in a shell call that may have caused its failure, each as its program and subcommands. Those whose program or
 * argument appears in the error are preferred. For a tool that is not a shell, the suspect is the tool's name.
 */
export function suspectsOf({ tool, calls, text }: FailedCall, cause: string): string[] {
  // Where the client did not say which call a result belongs to, the tool has a placeholder for a name.
  if (tool !== "" && tool !== "tool" && !SHELL_TOOL.test(tool)) return [tool];
  const commands = calls.flatMap((call) => commandsIn(SHELL_CALL.exec(call)?.[1] ?? ""));
  const named = new Set(cause.split(/[\s'"`]+/).map((word) => word.replace(/[:.,]+$/, "")));
  const scored = commands.map(({ words, front }) => {
    const [name, [program = "", ...given]] = [nameOf(words), words];
    const wrapper = front.find((word) => named.has(word));
    const score =
      2 * Number(named.has(program) || wrapper !== undefined) +
      Number(name !== program && text.includes(name)) +
      2 *
        Number(
          given.slice(name.split(" ").length - 1).some((word) => /[^a-z]/i.test(word) && word.length > 1 && named.has(word)),
        );
    return { name: wrapper ?? name, score: score || (SCAFFOLDING.test(program) ? -1 : 0) };
  });
  const best = Math.max(0, ...scored.map(({ score }) => score));
  return [...new Set(scored.filter(({ name, score }) => name && score === best).map(({ name }) => name))];
}

/** The command that is a suspect in at least three quarters of the failures, and in more of them than any other. */
export function culpritOf(suspects: string[][]): string | undefined {
  const counts = new Map<string, number>();
  for (const name of suspects.flat()) counts.set(name, (counts.get(name) ?? 0) + 1);
  const [first, second] = [...counts].sort((a, b) => b[1] - a[1]);
  return first && first[1] >= 0.75 * suspects.length && first[1] > (second?.[1] ?? 0) ? first[0] : undefined;
}

/** The program and up to two subcommands, such as `npm run build`. */
function nameOf([program = "", ...given]: string[]): string {
  const end = given.findIndex((word) => !/^[a-z][\w:-]*$/.test(word));
  return [program, ...given.slice(0, Math.min(2, end < 0 ? 2 : end))].join(" ");
}
