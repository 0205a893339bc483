import type { JsonObject } from "../core/json.js";
import type { MemoryRecord } from "../core/record.js";
import { grouped, oneLine, plural, printable } from "../core/text.js";
import type { ResultOf } from "../operations/framework/contract.js";
import { openingBrief } from "../operations/recall/served.js";
import { edit } from "../operations/records/edit.js";
import { review } from "../operations/records/review.js";
import { run } from "./bind.js";
import { print } from "./output.js";
import { type Step, stepThrough } from "./step.js";
import { bold, cell, dim, lines } from "./style.js";
import { recordView } from "./views/records.js";

type Brief = ResultOf<typeof openingBrief>;

export function briefView(brief: Brief): string {
  if (brief.sections.length === 0) return sizeLine(brief);
  return [
    sizeLine(brief),
    ...brief.sections.map(({ title, records }) => lines(bold(title), ...records.map(recordView))),
    dim("Keep: lerim review accept ID. Drop, reword or pin: lerim edit ID --archive, --body TEXT or --pin"),
  ].join("\n\n");
}

/** Steps through the brief's lines, one keypress each. A line that takes the place of a dropped one is reviewed too. */
export async function reviewBrief(request: JsonObject, all: boolean): Promise<void> {
  const first = await run(openingBrief, request);
  const records = first.sections.flatMap((section) => section.records);
  const settled = new Set(
    all ? [] : records.filter(({ reviewed_at, stale }) => reviewed_at && !stale).map(({ record_id }) => record_id),
  );
  print(first, sizeLine);
  if (settled.size > 0)
    console.log(dim(`Passing over ${plural(settled.size, "line")} that you have reviewed. To see those too, add --all`));
  if (settled.size === records.length) return;
  const answered = await stepThrough(async () =>
    (await run(openingBrief, request)).sections.flatMap(({ title, records }) =>
      records.filter(({ record_id }) => !settled.has(record_id)).map((record) => stepOf(title, record)),
    ),
  );
  print(await run(openingBrief, request), (brief) => `\nReviewed ${plural(answered, "line")}. ${sizeLine(brief)}`);
}

function sizeLine({ scope_label, agent, sections, text, max_chars, omitted }: Brief): string {
  const count = sections.flatMap(({ records }) => records).length;
  const rest = omitted > 0 ? ` ${plural(omitted, "more record")} can be searched for.` : "";
  const size =
    count > 0 ? `${plural(count, "line")} in ${grouped(text.length)} of ${plural(max_chars, "character")}` : "no lines";
  return `The brief of ${cell(scope_label, 60)}${agent ? `, for ${agent}` : ""}: ${size}.${rest}`;
}

function stepOf(heading: string, record: MemoryRecord): Step {
  const { record_id } = record;
  return {
    heading,
    records: [record],
    keys: {
      k: ["keep", review, { verdict: "accept", record_id }],
      d: ["drop", edit, { record_id, archive: true }],
      r: ["reword", edit, () => reworded(record)],
      p: record.applies?.pinned ? ["unpin", edit, { record_id, unpin: true }] : ["pin", edit, { record_id, pin: true }],
    },
  };
}

async function reworded({ record_id, body }: MemoryRecord): Promise<JsonObject | undefined> {
  const { text } = await import("@clack/prompts");
  const typed = await text({
    message: "Its new words (Escape to leave them)",
    initialValue: oneLine(printable(body)),
    validate: (words) => edit.input.shape.body.safeParse(words ?? "").error?.issues.map(({ message }) => `It ${message}.`)[0],
  });
  return typeof typed === "string" ? { record_id, body: typed } : undefined;
}
