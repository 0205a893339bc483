import * as z from "zod";
import { clientFindings, type Finding } from "../../connect/findings.js";
import { type Config, configFiles } from "../../core/config/config.js";
import { findProfile } from "../../core/config/find-profile.js";
import { mistakesIn } from "../../core/config/mistakes.js";
import type { Environment } from "../../core/environment.js";
import { LerimError, messageOf } from "../../core/errors.js";
import { addSeconds, now } from "../../core/time.js";
import { clearFaults, readFaults } from "../../runtime/faults.js";
import { DISABLE_VARIABLE, isDisabled, pausedSince } from "../../runtime/pause.js";
import { pythonFiles } from "../../sources/python/home.js";
import { hasStore, storePath } from "../../store/open.js";
import { traitsOf } from "../../store/traits.js";
import { projectFindings } from "../capture/project-merge.js";
import type { Context } from "../framework/contract.js";
import { flag } from "../framework/inputs.js";
import { operation } from "../framework/operation.js";
import { teamFindings } from "../team/team-upkeep.js";
import { requestFor } from "./clients.js";
import { captureFindings } from "./doctor-capture.js";

const FAULT_SECONDS = 7 * 86_400;
const AS_IT_SAYS = "Do as that says, then run lerim doctor again.";

export type ReportedFinding = Omit<Finding, "fix"> & { fixable: boolean };

export const doctor = operation({
  summary: "Check the agents' entries, the hooks, capture and the queue, and give the remedy for each fault.",
  access: "host",
  input: z.object({ fix: flag("Apply the remedies that are safe") }),
  async run({ fix }, context): Promise<{ healthy: boolean; findings: ReportedFinding[]; fixed: ReportedFinding[] }> {
    const found = await examine(context);
    const tried = fix ? found.filter((finding) => finding.fix) : [];
    const refusals: Finding[] = [];
    for (const finding of tried) {
      const apply = async (): Promise<Finding[]> => {
        await finding.fix?.();
        return [];
      };
      refusals.push(...(await orFinding("fix_failed", apply)));
    }
    const findings = [...(tried.length > 0 ? await examine(context) : found), ...refusals];
    return {
      healthy: findings.every(({ severity }) => severity !== "problem"),
      findings: findings.map(reported),
      fixed: tried.filter(({ message }) => !findings.some((left) => left.message === message)).map(reported),
    };
  },
});

async function examine(context: Context): Promise<Finding[]> {
  const { env, config } = context;
  const absent: Finding = {
    code: "store_missing",
    severity: "problem",
    message: `There is no store at ${storePath(config)}, so hooks have nothing to serve.`,
    remedy: "Run: lerim init",
  };
  const capture = hasStore(config) ? await orFinding("store_unavailable", () => storeFindings(context)) : [absent];
  return [
    ...clientFindings(requestFor(env)),
    ...capture,
    ...configFiles(env)
      .flatMap(mistakesIn)
      .map((mistake): Finding => ({ code: "setting_ignored", severity: "problem", ...mistake })),
    ...profileFindings(config),
    ...faultFindings(env),
    ...pauseFindings(env),
    ...pythonFindings(config.dataDir),
  ];
}

async function storeFindings(context: Context): Promise<Finding[]> {
  const [fault] = await (await context.store()).faults();
  if (!fault) return [...(await captureFindings(context)), ...(await projectFindings(context)), ...(await teamFindings(context))];
  const message = `The store ${storePath(context.config)} is damaged: ${fault}`;
  return [
    {
      code: "store_damaged",
      severity: "problem",
      message,
      remedy: traitsOf(context.config).whenDamaged,
    },
  ];
}

function profileFindings(config: Config): Finding[] {
  return Object.keys(config.settings.profiles).flatMap((id): Finding[] => {
    try {
      findProfile(id, config);
      return [];
    } catch (error) {
      const message = `Nothing can be learnt under the profile ${id}. ${messageOf(error)}`;
      const remedy = `Mend the file, name another with lerim profile register FILE --force, or remove ${id} from ${config.file}`;
      return [{ code: "profile_unreadable", severity: "problem", message, remedy }];
    }
  });
}

function pythonFindings(dataDir: string): Finding[] {
  const paths = pythonFiles(dataDir);
  const message = `Python Lerim's files hold text that lerim forget does not reach: ${paths.join(", ")}`;
  const remedy = `Bring them over with lerim import ${dataDir}, and delete them once you will not switch back.`;
  return paths.length > 0 ? [{ code: "python_files", severity: "notice", message, remedy }] : [];
}

function faultFindings(env: Environment): Finding[] {
  return readFaults(env)
    .filter(({ at }) => at > addSeconds(now(), -FAULT_SECONDS))
    .map(({ where, message, at }) => ({
      code: "background_fault",
      // A long ingest can hold the store for longer than a hook will wait.
      severity: message.includes("locked") ? "notice" : "problem",
      message: `lerim ${where} failed at ${at}: ${message}`,
      remedy: "Once the cause is gone, clear this with: lerim doctor --fix",
      fix: () => clearFaults(env),
    }));
}

function pauseFindings(env: Environment): Finding[] {
  const since = pausedSince(env);
  const notice = (message: string, remedy: string): Finding[] => [{ code: "paused", severity: "notice", message, remedy }];
  if (since) return notice(`Capture and injection have been paused since ${since}.`, "Run: lerim resume");
  return isDisabled(env) ? notice(`${DISABLE_VARIABLE} is set, so agents started from here are not captured.`, "Unset it.") : [];
}

async function orFinding(code: string, work: () => Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof LerimError)) throw error;
    return [{ code, severity: "problem", message: error.message, remedy: AS_IT_SAYS }];
  }
}

function reported({ fix, ...finding }: Finding): ReportedFinding {
  return { ...finding, fixable: fix !== undefined };
}
