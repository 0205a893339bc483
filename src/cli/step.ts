import { once } from "node:events";
import type * as z from "zod";
import type { JsonObject } from "../core/json.js";
import type { MemoryRecord } from "../core/record.js";
import type { Operation } from "../operations/framework/contract.js";
import type { Correction } from "../operations/records/correction.js";
import { why } from "../operations/records/records.js";
import { undo } from "../operations/records/undo.js";
import { run } from "./bind.js";
import { withConsent } from "./correct.js";
import { print } from "./output.js";
import { bold, cell, dim, lines, paragraph } from "./style.js";
import { effectsView } from "./views/effects.js";
import { recordView, whyView } from "./views/records.js";

/** What a key does: the correction to run, and its input. An input function cancels it by returning undefined. */
export type Choice = [
  label: string,
  correction: Operation<z.ZodObject, Correction>,
  input: JsonObject | (() => Promise<JsonObject | undefined>),
];

/** One question about one record, or about two. */
export interface Step {
  heading: string;
  records: MemoryRecord[];
  keys: Record<string, Choice>;
}

/**
 * Shows each step from `listSteps` and waits for a keypress. The list is reloaded after each answer, which may settle or add
 * other steps. Answers are saved at once, so quitting loses nothing. Returns the number of answers, without skips and undone
 * ones.
 */
export async function stepThrough(listSteps: () => Promise<Step[]>): Promise<number> {
  const answers: { key: string; changeSet: string | null; skipped?: true }[] = [];
  for (let steps = await listSteps(); ; ) {
    const left = steps.filter((one) => !answers.some(({ key }) => key === keyOf(one)));
    const [step] = left;
    if (!step) break;
    print(
      step.records,
      (records) => `\n${dim(`${answers.length + 1}/${answers.length + left.length}`)} ${stepView({ ...step, records })}`,
    );
    const key = await chooseKey(step, answers.length > 0);
    if (key === "q") break;
    const choice = step.keys[key];
    if (key === "u") {
      const changeSet = answers.pop()?.changeSet;
      if (changeSet) await run(undo, { record_id: changeSet });
    } else if (choice) {
      const made = await answer(choice);
      if (made) answers.push({ key: keyOf(step), changeSet: made.change_set });
    } else answers.push({ key: keyOf(step), changeSet: null, skipped: true });
    if (key !== "s") steps = await listSteps();
  }
  return answers.filter(({ skipped }) => !skipped).length;
}

export function stepView({ heading, records }: Step): string {
  const quoted = ({ body, evidence: [best] }: MemoryRecord): string | undefined =>
    best && !best.quote.toLowerCase().includes(body.slice(1, -1).toLowerCase())
      ? paragraph(dim(`“${cell(best.quote, 400)}”`), 2)
      : undefined;
  return lines(bold(heading), ...records.flatMap((record) => [recordView(record), quoted(record)]));
}

async function answer([, correction, given]: Choice): Promise<Correction | undefined> {
  const asked = typeof given === "function" ? await given() : given;
  const agrees = async (question: string): Promise<boolean> => {
    console.log(
      `  ${question} ${menu([
        ["y", "yes"],
        ["n", "no"],
      ])}`,
    );
    return (await readKey()) === "y";
  };
  const input = asked && (await withConsent(correction, asked, agrees));
  const made = input && (await run(correction, input));
  if (made?.applied && made.effects.length > 0) print(made.effects, effectsView);
  return made?.applied ? made : undefined;
}

async function chooseKey(step: Step, mayGoBack: boolean): Promise<string> {
  const choices = [
    ...Object.entries(step.keys).map(([key, [label]]) => [key, label]),
    ["w", "why"],
    ["s", "skip"],
    ...(mayGoBack ? [["u", "undo"]] : []),
    ["q", "quit"],
  ];
  for (;;) {
    console.log(`  ${menu(choices)}`);
    const key = await readKey();
    if (key === "w") for (const { record_id } of step.records) print(await run(why, { record_id }), whyView);
    else if (choices.some(([choice]) => choice === key)) return key;
  }
}

async function readKey(): Promise<string> {
  process.stdin.setRawMode(true).resume();
  const [typed] = await once(process.stdin, "data");
  process.stdin.setRawMode(false).pause();
  return ["\x03", "\x04", "\x1b"].includes(String(typed)) ? "q" : String(typed).charAt(0).toLowerCase();
}

function menu(choices: string[][]): string {
  return choices.map(([key = "", label]) => `${bold(key)} ${label}`).join(dim(" · "));
}

function keyOf({ records }: Step): string {
  return records.map(({ record_id }) => record_id).join();
}
