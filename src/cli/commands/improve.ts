import type { Command } from "commander";
import { plural } from "../../core/text.js";
import { clinic, clinicPath, clinicRefresh, clinicStatus } from "../../operations/improve/clinic.js";
import * as proposals from "../../operations/improve/instruction-proposals.js";
import * as targets from "../../operations/improve/instruction-targets.js";
import { describeFile, hasFailed } from "../../operations/setup/clients.js";
import { skillInstall } from "../../operations/setup/setup.js";
import { bind, type Commands } from "../bind.js";
import { bold, cell, day, dim, green, lines, red, table } from "../style.js";

export const commands: Commands = {
  clinic(command) {
    bind(command.command("show", { isDefault: true }), "", clinic, { view: ({ content }) => content.replace(/^#+ .*/gm, bold) });
    bind(command.command("status"), "", clinicStatus, { view: ({ headline }) => headline });
    bind(command.command("path"), "", clinicPath, { view: ({ current_file }) => current_file });
    bind(command.command("refresh"), "", clinicRefresh, { view: ({ current_file }) => `Wrote ${current_file}` });
  },
  skill(command) {
    bind(command.command("install"), "", skillInstall, {
      view: ({ files, commands }) => lines(...files.map(describeFile), ...commands.map(({ message }) => message)),
      exitCode: ({ commands }) => Number(commands.some(hasFailed)),
    });
    bindTargets(command.command("target").description("Register the instruction files and skills to improve."));
    bind(command.command("refresh"), "<target>", proposals.skillRefresh, {
      view: ({ proposals: waiting, applied, records_scanned, records_unconfirmed: unconfirmed }) =>
        lines(
          ...[...applied, ...waiting].map((one) => `${proposalView(one)}\n`),
          `Weighed ${plural(records_scanned, "record")}: ${applied.length} applied, ${waiting.length} to review.`,
          waiting.length > 0 && dim("Next: lerim skill proposal apply ID, or lerim skill proposal reject ID"),
          unconfirmed > 0 &&
            dim(`${plural(unconfirmed, "record")} had too little support. To vouch for one: lerim feedback ID confirm`),
        ),
    });
    bindProposals(command.command("proposal").description("Review proposed changes."));
  },
};

function bindTargets(group: Command): void {
  bind(group.command("add"), "<path>", targets.skillTargetAdd, {
    view: ({ target }) => `Registered ${target.path} as ${target.name}. Next: lerim skill refresh ${target.target_id}`,
  });
  bind(group.command("list"), "", targets.skillTargetList, {
    view: ({ targets: all }) =>
      all.length > 0
        ? table(
            ["Id", "Name", "Mode", "File"],
            all.map((one) => [one.target_id, one.name, one.update_mode, one.path + (one.exists ? "" : " (missing)")]),
          )
        : "No file is registered. Add one with: lerim skill target add AGENTS.md",
  });
  bind(group.command("show"), "<target>", proposals.skillTargetShow, {
    view: (found) => lines(`${bold(found.target.name)}  ${found.target.path}  ${found.target.update_mode}`, listView(found)),
  });
  bind(group.command("auto-apply"), "<target>", targets.skillTargetAutoApply, {
    view: ({ target: { name, update_mode, max_risk } }) =>
      update_mode === "auto_apply"
        ? `A refresh of ${name} now applies changes of up to ${max_risk} risk.`
        : `Changes to ${name} wait for review.`,
  });
  bind(group.command("remove"), "<target>", targets.skillTargetRemove, {
    view: ({ target }) => `Removed ${target.name}. The file stays as it is.`,
  });
}

function bindProposals(group: Command): void {
  const view = ({ proposal }: { proposal: proposals.Proposal }): string => proposalView(proposal);
  bind(group.command("list"), "", proposals.skillProposalList, { view: listView });
  bind(group.command("show"), "<proposal-id>", proposals.skillProposalShow, { view });
  bind(group.command("apply"), "<proposal-id>", proposals.skillProposalApply, { view });
  bind(group.command("revert"), "<proposal-id>", proposals.skillProposalRevert, {
    view: ({ proposal }) => `${proposal.summary} Other edits are as they were.`,
  });
  bind(group.command("reject"), "<proposal-id>", proposals.skillProposalReject, {
    view: ({ proposal }) => `Rejected ${proposal.proposal_id}.`,
  });
}

function listView({ proposals: all }: { proposals: proposals.Proposal[] }): string {
  const rows = all.map((one) => [one.proposal_id, one.status, one.target_name, cell(one.title, 70)]);
  return rows.length > 0
    ? table(["Id", "Status", "Target", "Change"], rows)
    : "No proposals. To look for some: lerim skill refresh TARGET";
}

function proposalView(proposal: proposals.Proposal): string {
  const { proposal_id, status, risk_level, summary, diff, record, snapshot_path, revertible } = proposal;
  return lines(
    `${bold(proposal_id)}  ${status}${risk_level ? `, ${risk_level} risk` : ""}  ${summary} [${record.record_id}]`,
    ...record.evidence.slice(0, 3).map(({ quote, at }) => dim(`  ${day(at)} "${cell(quote)}"`)),
    diff.trimEnd().replace(/^[+-].*/gm, (line) => (line.startsWith("+") ? green(line) : red(line))),
    snapshot_path && `The file as it was: ${snapshot_path}`,
    revertible && dim(`To take it back: lerim skill proposal revert ${proposal_id}`),
  );
}
