import { LerimError } from "../core/errors.js";

/** Asks a yes or no question. Without a terminal, throws a usage error that gives `remedy`, the way to proceed unasked. */
export async function confirmed(question: string, remedy: string, initialValue = false): Promise<boolean> {
  if (!process.stdin.isTTY) throw unasked(remedy);
  const { confirm } = await import("@clack/prompts");
  if ((await confirm({ message: question, initialValue })) === true) return true;
  process.stderr.write("Nothing was changed.\n");
  process.exitCode = 1;
  return false;
}

export function unasked(remedy: string): LerimError {
  return new LerimError("usage", `There is no terminal to ask in, so nothing was changed. To go ahead: ${remedy}`);
}
