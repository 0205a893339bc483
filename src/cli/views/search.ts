import { plural } from "../../core/text.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import type { answer } from "../../operations/recall/answer.js";
import type { index, SearchStatus } from "../../operations/recall/indexing.js";
import { cell, dim, lines, paragraph, yellow } from "../style.js";

export function answerView({ answer: text, mode, citations, warning, debug }: ResultOf<typeof answer>): string {
  const checked = mode === "model" ? citations : [];
  return lines(
    warning && yellow(`! ${cell(warning, 600)}`),
    paragraph(text, 0),
    checked.length > 0 && "\nSources:",
    ...checked.map(({ id, quote, speaker }) => paragraph(dim(`${cell(id)} ${cell(speaker)}: "${cell(quote, 400)}"`), 2)),
    debug && dim(`\nFound by ${debug.search} search: ${debug.sources.map(({ id }) => cell(id)).join(", ") || "nothing"}`),
  );
}

export function indexView(result: ResultOf<typeof index>): string {
  return lines(
    result.rebuilt && "The keyword indexes were made anew.",
    result.mode === "hybrid" && `Embedded ${plural(result.embedded, "text")}.`,
    searchStatusView(result),
  );
}

export function searchStatusView({ mode, model, reason, pending: { records, passages } }: SearchStatus): string {
  if (mode === "keywords") return `Search: keywords only. ${cell(reason, 600)}`;
  const waiting = ` ${plural(records, "record")} and ${plural(passages, "passage")} wait for a vector; lerim index finishes them.`;
  return `Search: keywords and ${model}.${records + passages > 0 ? waiting : ""}`;
}
