import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { clientNamed } from "../connect/clients.js";
import { connectHooks, connectServer } from "../connect/connect.js";
import type { Environment } from "../core/environment.js";
import { randomId } from "../core/hash.js";
import { asObject, objectsIn, tryJson } from "../core/json.js";
import { currentLauncher, programPath } from "../runtime/launcher.js";
import { type Conversation, converse, pointAtModel } from "./conversation.js";
import { type Driver, PROBE_TOOL } from "./drivers.js";
import type { Reply } from "./model-dialects.js";
import type { VerifyOptions } from "./options.js";
import { type RunProbe, requiring, type Subject, skip, type Verdict } from "./probe.js";
import { findProgram, type Outcome, runProgram } from "./process.js";
import { seedFile } from "./scratch-home.js";
import { type ModelRequest, startScriptedModel } from "./scripted-model.js";
import { syntheticTrace } from "./synthetic-trace.js";

const LIVE_MARKER = "LERIM_MCP_TOOL_CALL_ACCEPTED";
const BLOCKERS =
  /log ?in|sign ?in|authenticat|auth method|api[ _-]?key|quota|credit|billing|rate.?limit|\b(?:401|429)\b|not trusted|untrusted/i;
const NOT_INSTALLED = skip("The client is not on PATH.");

/** Levels 7 to 9 in a scratch home. The marker is only in a stored record, so it can reach the reply only through the tool. */
export async function probeScripted(driver: Driver, scratch: Environment, options: VerifyOptions, run: RunProbe): Promise<void> {
  const subject = subjectOf(driver, "scripted");
  const marker = randomId("probe");
  const model = await startScriptedModel((request) => callThenEcho(request, marker));
  try {
    const env = pointAtModel(driver, scratch, model.url);
    await run("real_installed_client_mcp_cli", subject, async () => {
      if (!findProgram(env, driver.program)) return NOT_INSTALLED;
      await connectAndSeed(driver, env, marker, options);
      return seesEntry(driver, env, options);
    });
    await probeConversation(
      driver,
      env,
      subject,
      { prompt: `Call ${PROBE_TOOL} and tell me the release tag.`, marker },
      options,
      run,
    );
  } finally {
    await model.close();
  }
}

/** Level 7 with the user's own config. */
export async function probeInstalled(driver: Driver, env: Environment, options: VerifyOptions, run: RunProbe): Promise<void> {
  await run("real_installed_client_mcp_cli", subjectOf(driver, "live"), async () =>
    findProgram(env, driver.program)
      ? blockedIfRefused(await seesEntry(driver, env, options), /not trusted|untrusted/)
      : NOT_INSTALLED,
  );
}

/** Levels 8 and 9 with the user's own config and model, which costs them money. */
export async function probeLive(driver: Driver, env: Environment, options: VerifyOptions, run: RunProbe): Promise<void> {
  const prompt = `Call the MCP tool ${PROBE_TOOL} once, and no other. If it answers, reply with only ${LIVE_MARKER}.`;
  await probeConversation(driver, env, subjectOf(driver, "live"), { prompt, marker: LIVE_MARKER }, options, run);
}

async function probeConversation(
  driver: Driver,
  env: Environment,
  subject: Subject,
  { prompt, marker }: { prompt: string; marker: string },
  options: VerifyOptions,
  run: RunProbe,
): Promise<void> {
  const live = subject.setting === "live";
  const seconds = options.tool_call_timeout_seconds;
  let conversation: Conversation | undefined;

  await run("real_installed_client_tool_call", subject, async () => {
    if (live && !options.allow_live_client_tool_calls)
      return skip("A live call spends your budget. Add --allow-live-client-tool-calls.");
    if (!findProgram(env, driver.program)) return NOT_INSTALLED;
    conversation = await converse(driver, env, prompt, { seconds, budgetUsd: options.max_tool_call_budget_usd });
    const { code, tools, reply, output } = conversation;
    const observed_tools = tools.filter((tool) => tool.endsWith(PROBE_TOOL));
    const verdict = requiring(
      {
        "The client did not finish in time.": code !== null,
        "The client ended with an error.": code === 0,
        "The client did not call the tool.": observed_tools.length > 0,
        "The reply lacks the marker.": reply.includes(marker),
      },
      { facts: { expected_tool: PROBE_TOOL, observed_tools, returncode: code }, output },
    );
    return live && code !== 0 ? blockedIfRefused(verdict, BLOCKERS) : verdict;
  });

  await run("real_installed_client_native_capture", subject, async () => {
    if (conversation?.code !== 0 || !conversation.session) return skip("The client completed no session.");
    // In the scratch home, the catch-up must capture the session by itself. A live setup may have no hooks, so run an ingest.
    if (live) await lerim(env, ["ingest", "--agent", clientNamed(driver.client).source ?? "", "--window", "1h"], seconds);
    return isCaptured(env, conversation.session, prompt, seconds);
  });
}

async function connectAndSeed(driver: Driver, env: Environment, marker: string, options: VerifyOptions): Promise<void> {
  const request = { env, launcher: currentLauncher(env), dryRun: false, trustHooks: true };
  for (const connect of [connectServer, connectHooks]) {
    const { installed, message } = connect(clientNamed(driver.client), request);
    if (!installed) throw new Error(message);
  }
  const trace = join(env.home, "rule.jsonl");
  seedFile(trace, syntheticTrace(`Never publish a release without the tag ${marker}.`));
  const imported = await lerim(
    env,
    ["trace", "import", trace, "--scope-type", "project", "--scope", env.cwd],
    options.tool_call_timeout_seconds,
  );
  if (imported.code !== 0) throw new Error(imported.output);
}

function callThenEcho({ tools, toolResults }: ModelRequest, marker: string): Reply {
  if (toolResults.length > 0)
    return { text: toolResults.some((result) => result.includes(marker)) ? marker : "The brief has no tag." };
  const tool = tools.find(({ name }) => name.endsWith(PROBE_TOOL));
  return tool ? { call: tool } : { text: "That tool is not on offer." };
}

async function seesEntry(driver: Driver, env: Environment, options: VerifyOptions): Promise<Verdict> {
  const { args, shows, connects } = driver.listing;
  const program = findProgram(env, driver.program) ?? driver.program;
  const { code, output } = await runProgram(env, program, args, { seconds: options.installed_client_timeout_seconds });
  return requiring(
    {
      "The client did not finish in time.": code !== null,
      "The client does not show a working entry.": code === 0 && shows.test(output),
    },
    { facts: { connected: connects && shows.test(output) }, output },
  );
}

async function isCaptured(env: Environment, session: string, prompt: string, seconds: number): Promise<Verdict> {
  for (const deadline = Date.now() + seconds * 1000; ; await sleep(500)) {
    const { stdout, output } = await lerim(env, ["session", "show", session], seconds);
    const turns = objectsIn(asObject(tryJson(stdout)).turns);
    const whole =
      turns.some(({ speaker, text }) => speaker === "user" && text === prompt) && turns.at(-1)?.speaker === "assistant";
    if (whole || Date.now() > deadline) return requiring({ "The prompt and its answer were not captured.": whole }, { output });
  }
}

function blockedIfRefused(verdict: Verdict, signs: RegExp): Verdict {
  if (verdict.status !== "fail" || !signs.test(verdict.output ?? "")) return verdict;
  return { ...verdict, status: "blocked", message: "The client wants a login, more quota, or trust in this folder." };
}

function lerim(env: Environment, args: string[], seconds: number): Promise<Outcome> {
  return runProgram(env, process.execPath, [programPath(), ...args, "--json"], { seconds });
}

function subjectOf(driver: Driver, setting: Subject["setting"]): Subject {
  return { id: driver.client, name: clientNamed(driver.client).name, setting };
}
