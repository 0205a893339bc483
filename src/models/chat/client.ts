import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { DISABLE_VARIABLE } from "../../runtime/pause.js";
import { NOT_STARTED, runWithWatchdog, TIMED_OUT } from "../../runtime/watchdog.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import type { Choice, Dialect, Program } from "./dialect.js";
import { quoted, requestFault } from "./failure.js";
import type { Question } from "./question.js";

/** A coding agent's CLI, run headless as the chat model. */
export interface Client extends Choice {
  id: "claude-code" | "codex";
  /** Whether the CLI is given the API key from the environment. If undefined, only when the CLI is not signed in. */
  useKey: boolean | undefined;
  seconds: number;
  env: Environment;
}

const DIALECTS: Record<Client["id"], Dialect> = { "claude-code": claudeCode, codex };
const LOOKUP_SECONDS = 30;

export async function askClient<Answer>(client: Client, question: Question<Answer>): Promise<Answer> {
  const { command, keyVariable, ask } = DIALECTS[client.id];
  const key = client.env.vars[keyVariable];
  const useKey = key ? (client.useKey ?? !(await payerOf(client))) : false;
  const { answer, usage, failure, badReply } = await withProgram({ ...client, useKey }, (program) =>
    ask(program, question, client),
  );
  if (!failure || usage.input_tokens + usage.output_tokens > 0) await question.onUsage?.(usage);
  if (failure) {
    const summary = `${command} gave no answer (${quoted(failure, key)}).`;
    if (badReply) throw new LerimError("model_reply_invalid", summary);
    throw requestFault(summary, failure) ?? new LerimError("model_unavailable", `${summary} ${remedyFor(failure, client)}`);
  }
  const checked = question.schema.safeParse(answer);
  if (checked.success) return checked.data;
  throw new LerimError("model_reply_invalid", `${command} did not reply with the JSON asked for.`);
}

/** Who pays for requests: the account that the CLI is signed in to, or failing that the API key in the environment. */
export async function clientBilling(client: Client): Promise<Billing> {
  const { command, keyVariable } = DIALECTS[client.id];
  const hasKey = Boolean(client.env.vars[keyVariable]);
  try {
    const payer = await payerOf(client);
    if (payer) return { payer: hasKey ? `${payer} The ${keyVariable} in your environment is not used.` : payer, useKey: false };
    if (hasKey)
      return { payer: `${command} is not signed in, so the account of ${keyVariable} pays, by the token.`, useKey: true };
    return { payer: `${command} is not signed in. The account that you sign it in to will pay.`, useKey: false };
  } catch (error) {
    if (!(error instanceof LerimError)) throw error;
    return { payer: `Who pays is not known: ${error.message}`, useKey: false };
  }
}

function payerOf(client: Client): Promise<string | undefined> {
  const seconds = Math.min(client.seconds, LOOKUP_SECONDS);
  return withProgram({ ...client, useKey: false, seconds }, DIALECTS[client.id].payer);
}

function remedyFor(failure: string, { id }: Client): string {
  const { command } = DIALECTS[id];
  if (/limit|quota|balance|credit|overloaded|demand|\b(?:429|5\d\d)\b/i.test(failure)) return "Try again once that has passed.";
  if (/log ?in|logged in|sign in|auth|api key|\b40[13]\b/i.test(failure))
    return `Sign in to ${command}, then run: lerim models use ${id}`;
  if (/unknown option|unexpected argument/.test(failure)) return `Update ${command}.`;
  return `Check that ${command} works by itself, or name a model that it offers: lerim models use ${id} MODEL`;
}

/** Runs the CLI in an empty temporary folder, so that it picks up no project's instructions or settings. */
async function withProgram<Result>(
  { id, useKey, seconds, env }: Client,
  use: (program: Program) => Promise<Result>,
): Promise<Result> {
  const { command, keyVariable } = DIALECTS[id];
  const cwd = mkdtempSync(join(tmpdir(), "lerim-model-"));
  const vars = { ...env.vars, [DISABLE_VARIABLE]: "1", ...(!useKey && { [keyVariable]: undefined }) };
  const unavailable = (text: string): LerimError => new LerimError("model_unavailable", `${command} ${text}`);
  try {
    return await use({
      env,
      file(name, content) {
        writeFileSync(join(cwd, name), content);
        return join(cwd, name);
      },
      async run(args, input = "") {
        const outcome = await runWithWatchdog([command, ...args], { cwd, vars, input, seconds });
        if (outcome.status === TIMED_OUT)
          throw unavailable(`gave no answer in ${seconds} s. Check it, or raise [extract] timeout_seconds.`);
        if (outcome.status === NOT_STARTED)
          throw unavailable(`cannot be started (${quoted(outcome.stderr, undefined)}). Check that it is on the PATH.`);
        return outcome;
      },
    });
  } finally {
    rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
}

export interface Billing {
  /** Who pays, in a sentence or two. */
  payer: string;
  /** For a client: whether it is given the API key in the environment. */
  useKey?: boolean;
}
