import { now } from "../../core/time.js";
import type { Store } from "../store.js";

export interface Spend {
  calls: number;
  input_tokens: number;
  output_tokens: number;
}

export async function addSpend({ db }: Store, model: string, { calls, input_tokens, output_tokens }: Spend): Promise<void> {
  await db
    .insertInto("spend")
    .values({ day: now().slice(0, 10), model, calls, input_tokens, output_tokens })
    .onConflict((today) =>
      today.columns(["day", "model"]).doUpdateSet((eb) => ({
        calls: eb("spend.calls", "+", calls),
        input_tokens: eb("spend.input_tokens", "+", input_tokens),
        output_tokens: eb("spend.output_tokens", "+", output_tokens),
      })),
    )
    .execute();
}

/** Model usage since the start of a UTC day, by default today. */
export async function spendSince({ db }: Store, day = now().slice(0, 10)): Promise<Spend> {
  const rows = await db.selectFrom("spend").selectAll().where("day", ">=", day).execute();
  const sum = (key: keyof Spend): number => rows.reduce((total, row) => total + row[key], 0);
  return { calls: sum("calls"), input_tokens: sum("input_tokens"), output_tokens: sum("output_tokens") };
}

/** Latest first. */
export function spendByDay({ db }: Store, since: string): Promise<(Spend & { day: string; model: string })[]> {
  return db.selectFrom("spend").selectAll().where("day", ">=", since).orderBy("day", "desc").orderBy("model").execute();
}
