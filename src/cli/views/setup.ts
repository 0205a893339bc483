import { unreadAdvice } from "../../core/reading/unread.js";
import { plural } from "../../core/text.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import { describeFile } from "../../operations/setup/clients.js";
import type { doctor } from "../../operations/setup/doctor.js";
import type { InitSummary } from "../../operations/setup/first-brief.js";
import type { init, uninstall } from "../../operations/setup/setup.js";
import type { verify } from "../../operations/setup/verify.js";
import { bold, cell, dim, green, lines, paragraph, red, table, yellow } from "../style.js";
import { connectionsView } from "./clients.js";
import { importView } from "./data.js";
import { warningLine } from "./ingest.js";

export function initView(result: ResultOf<typeof init>): string {
  const { dry_run, history, download, python_home, imported, mcp_targets, hooks, commands, ingest, learnt } = result;
  const connections = [...mcp_targets, ...hooks, ...commands];
  if (history.length + connections.length === 0 && !python_home) {
    return "No agent was found on this machine. Once you have used one, run lerim init again, or see: lerim connect --help";
  }
  if (dry_run || !learnt) {
    return lines(
      python_home &&
        `${bold("Python Lerim's memory to bring over")} ${dim("(its files are only read; --skip-import leaves it)")}\n  ${python_home}\n`,
      history.length > 0 && bold("History to read"),
      ...history.map(({ name, session_count, path }) => `  ${name}: ${plural(session_count, "session")} in ${path}`),
      `\n${bold("Extractor")}\n${paragraph(extractorOffer(result.extractor), 2)}`,
      result.payer && paragraph(result.payer, 2),
      download &&
        `\n${bold("Model to download")} ${dim("(it finds what is asked in other words; --skip-model leaves it)")}\n  ${download.model}`,
      connections.length > 0 && `\n${bold("Settings to change")} ${dim("(each file is backed up; lerim uninstall undoes it)")}`,
      connections.length > 0 && connectionsView(connections, false),
      connections.length > 0 && dim("For the diffs: lerim connect auto --mode auto --dry-run"),
    );
  }
  return lines(
    connections.length > 0 && `${connectionsView(connections, false)}\n`,
    result.payer,
    imported && importView(imported),
    ...(ingest?.warnings.slice(0, 3).map(warningLine) ?? []),
    download?.error && yellow(`Search will use keywords only. ${download.error}`),
    ingest?.failed_sessions && yellow(`${plural(ingest.failed_sessions, "session")} failed. See: lerim queue --failed`),
    bold(
      `Lerim has learnt ${plural(learnt.records, "record")} from ${plural(learnt.sessions, "session")} in ${plural(learnt.projects, "project")}.`,
    ),
    ...(learnt.project ? firstBrief(learnt.project, result.how_to_learn) : ["It will learn as you work."]),
  );
}

function firstBrief({ name, brief, unread_sessions }: NonNullable<InitSummary["project"]>, howToLearn: string): string[] {
  const project = cell(name, 60);
  return [
    brief
      ? `\nEach new conversation in ${project} starts with this:\n\n${brief}`
      : `\nNo rule was stated plainly in ${project}, so its brief is empty.`,
    `\n${bold("Next:")} ${unread_sessions > 0 ? unreadAdvice(unread_sessions, project, howToLearn) : "Work as usual. `lerim why ID` shows who said a line, and when."}`,
  ];
}

function extractorOffer(extractor: string): string {
  if (extractor !== "local")
    return `${extractor} for the projects that you add, and for imported traces; the local extractor for the rest.`;
  const offer = "A model finds more, and words it better. To choose one: lerim models use";
  return `Built in: no key, and nothing leaves this machine. ${dim(offer)}`;
}

export function uninstallView({ removed, skills, kept }: ResultOf<typeof uninstall>): string {
  return lines(
    removed.length + skills.length === 0 && "Lerim is in no agent's settings.",
    removed.length > 0 && connectionsView(removed, true),
    ...skills.map(describeFile),
    `What was learnt stays in ${kept.join(" and ")}.`,
  );
}

export function doctorView({ healthy, findings, fixed }: ResultOf<typeof doctor>): string {
  return lines(
    ...fixed.map(({ message }) => `${green("✓")} Fixed: ${message}`),
    ...findings.map(
      ({ severity, message, remedy }) => `${severity === "problem" ? red("✗") : yellow("!")} ${message}\n  ${remedy}`,
    ),
    healthy && `${green("✓")} No problem was found.`,
  );
}

export function verifyView({ levels, diagnostics, skipped, overall_status, output_dir }: ResultOf<typeof verify>): string {
  const rows = levels.map(({ level, pass, fail, blocked, skip, setting, shows }) => [
    level,
    pass,
    fail,
    blocked,
    skip,
    setting,
    shows,
  ]);
  return lines(
    table(["Level", "Pass", "Fail", "Blocked", "Skip", "Setting", "Shows that"], rows),
    ...diagnostics.map(({ target, probe, message, output }) =>
      lines(`\n${red("✗")} ${target}, ${probe}: ${message}`, output !== "" && dim(paragraph(output.trim(), 2))),
    ),
    ...new Set(skipped.map(({ level, message }) => yellow(`! Level ${level} was asked for, but skipped. ${message}`))),
    `\nResult: ${(overall_status === "pass" ? green : overall_status === "fail" ? red : yellow)(overall_status)}. The report is in ${output_dir}`,
  );
}
