import { PAUSE_MEANS } from "../../core/pause.js";
import { HOOK_COMMANDS } from "../../hooks/answer.js";
import { pause, resume } from "../../operations/capture/pause.js";
import { hasFailed } from "../../operations/setup/clients.js";
import { doctor } from "../../operations/setup/doctor.js";
import { init, uninstall } from "../../operations/setup/setup.js";
import { verify } from "../../operations/setup/verify.js";
import { bind, type Commands, run } from "../bind.js";
import { confirmed, unasked } from "../confirm.js";
import { print, wantsJson } from "../output.js";
import { doctorView, initView, uninstallView, verifyView } from "../views/setup.js";

export const commands: Commands = {
  init: (command) => bind(command, "", init).option("-y, --yes", "Go ahead without asking").action(runInit),
  uninstall: (command) =>
    bind(command, "", uninstall, {
      view: uninstallView,
      exitCode: ({ removed }) => Number(removed.some(hasFailed)),
      async prepare(input) {
        const asks = process.stdin.isTTY && process.stdout.isTTY && !command.opts().yes && !input.dry_run && !wantsJson();
        if (asks) print(await run(uninstall, { dry_run: true }), uninstallView);
        return !asks || (await confirmed("Go ahead?", "add --yes")) ? input : undefined;
      },
    }).option("-y, --yes", "At a terminal, go ahead without asking"),
  doctor: (command) => bind(command, "", doctor, { view: doctorView, exitCode: ({ healthy }) => Number(!healthy) }),
  verify: (command) => bind(command, "", verify, { view: verifyView, exitCode: ({ failures }) => Number(failures.length > 0) }),
  pause: (command) => bind(command, "", pause, { view: () => `Paused. ${PAUSE_MEANS}\nTo go on: lerim resume` }),
  resume: (command) =>
    bind(command, "", resume, { view: ({ was_paused }) => (was_paused ? "Resumed." : "Lerim was not paused.") }),
  // These subcommands are declared only for `--help`. `hooks/main.ts` runs them.
  hook(command) {
    const summaries = [
      "Print the brief",
      "Print the records that bear on the prompt",
      "Print the records for a tool call, or refuse it",
      "Print the brief for a subagent",
      "Start a catch-up ingest",
    ];
    for (const [at, name] of HOOK_COMMANDS.entries()) {
      command
        .command(name)
        .description(summaries[at] ?? "")
        .option("--agent <name>", "claude, codex, gemini, cursor, opencode or pi")
        .option("--lerim-home <folder>", "In place of LERIM_HOME");
    }
  },
};

async function runInit({
  yes,
  dryRun,
  trustHooks,
  skipModel,
  skipImport,
  extractor,
}: Record<string, boolean | string | undefined>): Promise<void> {
  const choices = { trust_hooks: trustHooks, skip_model: skipModel, skip_import: skipImport, extractor };
  if (!yes && !dryRun && !(await agrees(choices))) return;
  const result = await run(init, { dry_run: dryRun, ...choices });
  print(result, initView);
  process.exitCode = Number(
    [...result.mcp_targets, ...result.hooks, ...result.commands].some(hasFailed) || result.ingest?.code === 1,
  );
}

async function agrees(choices: object): Promise<boolean> {
  if (wantsJson()) throw unasked("lerim init --yes");
  const plan = await run(init, { dry_run: true, ...choices });
  print(plan, initView);
  if (plan.history.length + plan.mcp_targets.length === 0 && !plan.python_home) return false;
  return confirmed("Go ahead?", "lerim init --yes", true);
}
