import { type Effect, effectLabel } from "../../core/records/effect.js";
import type { Correction } from "../../operations/records/correction.js";
import { cell, dim, lines, paragraph, yellow } from "../style.js";
import { recordView } from "./records.js";

export function effectsView(effects: Effect[], done = true): string {
  return lines(
    ...effects.flatMap(({ effect, record_id, body, was, by }) => [
      paragraph(`${yellow(`${effectLabel(effect, done)}:`)} ${cell(body, 400)} ${dim(record_id)}`, 2),
      was !== undefined && paragraph(dim(`was: ${cell(was, 400)}`), 4),
      by && paragraph(dim(`${effect === "merged" ? "into" : "by"}: ${cell(by.body, 400)}`), 4),
    ]),
  );
}

export function correctionView({ record, effects, applied, change_set }: Correction): string {
  return lines(
    recordView(record),
    effects.length > 0 && effectsView(effects, applied),
    dim(change_set ? `To take it back: lerim undo ${change_set}` : applied ? "It was so already." : "Nothing was changed."),
  );
}
