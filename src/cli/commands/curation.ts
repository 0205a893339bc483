import { isCurrent } from "../../core/record.js";
import { CORRECTION_PREFIX, CURATION_PREFIX } from "../../core/records/effect.js";
import { plural } from "../../core/text.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import { openingBrief } from "../../operations/recall/served.js";
import { curate } from "../../operations/records/curate.js";
import { edit } from "../../operations/records/edit.js";
import { guard, unguard } from "../../operations/records/guards.js";
import { remember } from "../../operations/records/remember.js";
import { review, reviewList } from "../../operations/records/review.js";
import { reviewTrust } from "../../operations/records/trust.js";
import { undo } from "../../operations/records/undo.js";
import { bind, type Commands, run } from "../bind.js";
import { exitCodeOf, isInteractive, withConsent } from "../correct.js";
import { print } from "../output.js";
import { reviewView, reviewWaiting } from "../review.js";
import { briefView, reviewBrief } from "../review-brief.js";
import { cell, dim, lines } from "../style.js";
import { correctionView, effectsView } from "../views/effects.js";
import { undoneView } from "../views/learn.js";
import { recordView } from "../views/records.js";

const VERDICTS = {
  accept: "Serve a suggestion, or say that a stale or disputed record still holds.",
  reject: "Archive a record. It is not suggested again.",
  prefer: "Settle a conflict: this record replaces the other.",
  both: "Settle a conflict: both records hold.",
};

const CONDITION_FLAGS = { files: ["file"], commands: ["command"], errors: ["error"] };

export const commands: Commands = {
  remember: (command) => bind(command, "<body...>", remember, { view: rememberView, names: CONDITION_FLAGS }),
  edit: (command) =>
    bind(command, "<record-id>", edit, {
      view: correctionView,
      exitCode: exitCodeOf,
      prepare: (input) => withConsent(edit, input),
      names: CONDITION_FLAGS,
    }),
  guard: (command) => bind(command, "[record-id]", guard, { view: guardsView, names: CONDITION_FLAGS }),
  unguard: (command) => bind(command, "<record-id>", unguard, { view: () => "Lifted. The record itself is unchanged." }),
  curate: (command) => bind(command, "", curate, { view: curateView }),
  undo: (command) => bind(command, "[record-id]", undo, { view: undoView, exitCode: exitCodeOf }),
  review(command) {
    const step = command.command("step", { isDefault: true });
    bind(step, "", reviewList).description("Go through them one key at a time; without a terminal, list them.");
    step.action(async ({ in: within, scope = within, project, limit }: Record<string, string | undefined>) => {
      const request = { scope, project, limit: limit && Number(limit), nearby: true };
      if (isInteractive()) await reviewWaiting(request);
      else print(await run(reviewList, request), reviewView);
    });
    bind(command.command("list"), "", reviewList, { view: reviewView });
    const brief = command.command("brief");
    bind(brief, "", openingBrief)
      .description(
        "Go through what a new conversation is told, and keep, drop, reword or pin each line; without a terminal, list it.",
      )
      .option("--all", "Also ask about the lines that you have reviewed before");
    brief.action(async ({ in: within, scope = within, project, agent, all }: Record<string, string | undefined>) => {
      if (isInteractive()) await reviewBrief({ scope, project, agent }, Boolean(all));
      else print(await run(openingBrief, { scope, project, agent }), briefView);
    });
    bind(command.command("trust"), "<agent>", reviewTrust, {
      view: ({ agent, scope, trusted }) => `${cell(agent)} is ${trusted ? "now" : "no longer"} trusted in ${cell(scope)}.`,
    });
    for (const [verdict, summary] of Object.entries(VERDICTS)) {
      const given = command.command(verdict).description(summary).argument("<record-id>", "The record's id");
      if (verdict === "prefer" || verdict === "both")
        given.argument("[other-id]", "The other record, where it conflicts with several");
      given.option("--dry-run", "Show what else it would change, and change nothing").action(async () => {
        const [record_id, other_id] = given.processedArgs;
        const input = await withConsent(review, { verdict, record_id, other_id, dry_run: given.opts().dryRun });
        if (!input) return;
        const made = await run(review, input);
        print(made, correctionView);
        process.exitCode = exitCodeOf(made);
      });
    }
  },
};

function undoView({ undone, record, change_set, effects, applied }: ResultOf<typeof undo>): string {
  const others = effects.length > 0 && effectsView(effects, applied);
  if (change_set && !change_set.id.startsWith(CORRECTION_PREFIX))
    return lines(
      applied ? undoneView(change_set) : `Would undo the changes to ${plural(change_set.restored.length, "record")}.`,
      change_set.id.startsWith(CURATION_PREFIX) && others,
    );
  return lines(`${applied ? "Undid" : "Would undo"}: ${cell(undone.change_reason)}`, recordView(record), others);
}

function rememberView({ message, record, replaced, effects }: ResultOf<typeof remember>): string {
  const others = effects.filter(({ effect }) => effect !== "replaced" && effect !== "flagged");
  return lines(
    message,
    recordView(record),
    ...replaced.map(({ record_id, body }) => `It replaces: ${cell(body)}\n${dim(`  To keep both: lerim undo ${record_id}`)}`),
    others.length > 0 && effectsView(others),
  );
}

function guardsView({ guards }: ResultOf<typeof guard>): string {
  const shown = guards.map(({ record, commands, files }) =>
    lines(
      `${record.record_id} (${cell(record.scope_label, 40)}) ${cell(record.body, 200)}`,
      ...commands.map((command) => `  Refuses the command: ${cell(command, 200)}`),
      ...files.map((glob) => `  Refuses edits of: ${cell(glob, 200)}`),
      ...(isCurrent(record) ? [] : ["  Its rule is no longer served, but the guard holds."]),
      dim(`  To lift it: lerim unguard ${record.record_id}`),
    ),
  );
  return shown.join("\n") || "No rule is a guard. To make one: lerim guard ID --command PREFIX, or --file GLOB";
}

function curateView({ dry_run, events, change_set, curate_metrics }: ResultOf<typeof curate>): string {
  const { examined, conflicts, stale } = curate_metrics;
  return lines(
    ...events.map(({ action, record_id, reason }) => `${action.padEnd(9)} ${record_id}  ${cell(reason)}`),
    `Looked at ${plural(examined, "record")}. ${events.length === 0 ? "Nothing needs changing." : dry_run ? "Nothing was changed." : ""}`.trim(),
    change_set && dim(`To take it back: lerim undo ${change_set}`),
    conflicts + stale > 0 && dim("Settle conflicts and stale records with: lerim review"),
  );
}
