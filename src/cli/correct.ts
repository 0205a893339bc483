import type * as z from "zod";
import type { JsonObject } from "../core/json.js";
import type { Operation } from "../operations/framework/contract.js";
import type { Correction } from "../operations/records/correction.js";
import { run } from "./bind.js";
import { confirmed } from "./confirm.js";
import { print, wantsJson } from "./output.js";
import { effectsView } from "./views/effects.js";

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY) && !wantsJson();
}

/**
 * At a terminal, previews a correction's effects on other records and asks for consent. Returns the input with `only_affecting`
 * set to the previewed records, or undefined if the person declines.
 */
export async function withConsent(
  correction: Operation<z.ZodObject, Correction>,
  input: JsonObject,
  ask: (question: string) => Promise<boolean> = (question) => confirmed(question, "add --json"),
): Promise<JsonObject | undefined> {
  if (!isInteractive() || input.dry_run || input.only_affecting) return input;
  const { effects } = await run(correction, { ...input, dry_run: true });
  if (effects.some(({ effect }) => effect !== "flagged") && input.verdict !== "prefer") {
    print(effects, (shown) => effectsView(shown, false));
    if (!(await ask("Go ahead?"))) return undefined;
  }
  return { ...input, only_affecting: effects.map(({ record_id }) => record_id) };
}

/** A correction that was not applied because of its side effects exits with 1, unless it was a dry run. */
export function exitCodeOf({ applied, dry_run }: Pick<Correction, "applied" | "dry_run">): number {
  return applied || dry_run ? 0 : 1;
}
