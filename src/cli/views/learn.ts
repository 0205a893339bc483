import { HOW_TO_LEARN } from "../../core/reading/unread.js";
import { grouped, plural } from "../../core/text.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import type { learn } from "../../operations/learn/by-model.js";
import type { learnChanges } from "../../operations/learn/changes.js";
import type { learnNext, learnSubmit } from "../../operations/learn/pages.js";
import type { learnStatus } from "../../operations/learn/readings.js";
import { cell, dim, green, lines, minute, red, table } from "../style.js";
import { effectsView } from "./effects.js";

export function pageView({ page, instructions, text, pages_left, tokens_left }: ResultOf<typeof learnNext>): string {
  if (!page) return "Nothing is unread.";
  return lines(
    `Page ${page}, with ${grouped(pages_left)} after it: about ${plural(tokens_left, "token")} in all.\n`,
    `${instructions}\n`,
    `${text}\n`,
    `Send the reply with: lerim learn submit ${page} FILE (or - for standard input)`,
  );
}

export function submittedView({ applied, added, refused, pages_left }: ResultOf<typeof learnSubmit>): string {
  return lines(
    `Made ${plural(applied, "change")}.`,
    ...added.map(({ index, id }) => `changes[${index}] is ${id}.`),
    ...refused.map(({ index, reason }) => `Refused changes[${index}]: ${reason}`),
    refused.length > 0 && "A refused change may be put right and sent again for the same page.",
    pages_left > 0 ? `${plural(pages_left, "page")} left. Get the next as you got this one.` : "That was the last page.",
  );
}

export function learnView(result: ResultOf<typeof learn>): string {
  const { model, estimate, pages, pages_left, failure, model_usage, reading_ids } = result;
  if (estimate.sessions === 0 && !failure) return `Nothing is unread that ${model} may see.`;
  if (result.dry_run)
    return `${model} would read ${plural(estimate.sessions, "session")}: about ${plural(estimate.input_tokens, "token")} in ${plural(estimate.calls, "page")}.`;
  const counts = {
    added: result.records_created,
    changed: result.records_updated,
    retired: result.records_archived,
    suggested: result.records_suggested,
  };
  const made = Object.entries(counts).flatMap(([verb, count]) => (count > 0 ? `${count} ${verb}` : []));
  return lines(
    pages > 0 && `${green("✓")} ${model} read ${plural(pages, "page")}. Records: ${made.join(", ") || "no change"}.`,
    result.records_rejected > 0 && dim(`${plural(result.records_rejected, "change")} failed the checks.`),
    model_usage.calls > 0 &&
      dim(`It read ${plural(model_usage.input_tokens, "token")} and wrote ${grouped(model_usage.output_tokens)}.`),
    failure && red(`✗ ${cell(failure.message, 600)}`),
    pages_left > 0 && `${plural(pages_left, "page")} left. To go on: lerim learn`,
    pages > 0 &&
      `See what changed: lerim learn changes. Take it back: lerim learn undo ${reading_ids.length === 1 ? reading_ids[0] : "ID"}`,
  );
}

export function learnStatusView({ unread, readings, how_to_learn }: ResultOf<typeof learnStatus>): string {
  const rows = readings.map(({ reading_id, scope_label, reader, updated_at, changes, finished_at, undone_at, error }) => [
    ...[reading_id, cell(scope_label, 40), cell(reader, 40), minute(updated_at), changes],
    undone_at ? "undone" : error ? `stopped: ${cell(error, 80)}` : finished_at ? "finished" : "unfinished",
  ]);
  return lines(
    ...unread.map(({ scope_label, sessions }) => `${cell(scope_label, 60)}: ${plural(sessions, "session")} unread`),
    unread.length > 0 ? dim(`To read them, ${how_to_learn}. With a configured model: lerim learn`) : "Nothing is unread.",
    rows.length > 0 && `\n${table(["Reading", "Scope", "Reader", "Last page (UTC)", "Changes", "State"], rows)}`,
  );
}

export function changesView({ reading, changes }: ResultOf<typeof learnChanges>): string {
  if (!reading) return `Nothing has been read here. To start, ${HOW_TO_LEARN}.`;
  const { reading_id, reader, updated_at, undone_at } = reading;
  return lines(
    `${reading_id}, by ${cell(reader, 40)} on ${minute(updated_at)} UTC, changed ${plural(changes.length, "record")}.`,
    changes.length > 0 && effectsView(changes),
    dim(undone_at ? "It has been undone." : `To take it back: lerim learn undo ${reading_id}`),
  );
}

export function undoneView({ restored, kept }: { restored: string[]; kept: string[] }): string {
  return lines(
    `Undid the changes to ${plural(restored.length, "record")}.`,
    kept.length > 0 && `Left as you reviewed them: ${kept.join(", ")}`,
  );
}
