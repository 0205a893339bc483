// Real servers and workers on one real database, with a scripted model.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, freePort, queryOn } from "../test/support/postgres.js";
import { seededRandom } from "./synthetic.js";
import { CLI } from "./timing.js";

const SCOPES = 20;
const SENDERS = 8;

export interface Fleet {
  url: string;
  /** The servers' addresses. */
  addresses: string[];
  token: string;
  /** Starts the CLI with these arguments in a new temporary home. */
  start(...args: string[]): ChildProcess;
  startServer(at: number): ChildProcess;
  count(from: string): Promise<number>;
  /** Ends every process that was started. */
  close(): Promise<void>;
}

/** Creates a database, a token and a scripted model, which replies after `latency` ms with a record for each "Never …" rule. */
export async function openFleet(cluster: Cluster, folder: string, latency: number, leaseSeconds: number): Promise<Fleet> {
  const name = `fleet_${Date.now()}`;
  await queryOn(`${cluster.url}postgres`, `create database ${name}`);
  const url = cluster.url + name;
  const model = createServer(async (request, response) => {
    const [asked] = await Promise.all([json(request).catch(() => ({ messages: [] })), sleep(latency)]);
    response.setHeader("content-type", "application/json").end(JSON.stringify(replyTo(asked as Asked)));
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  const config = `[roles.agent]\nprovider = "llama.cpp"\nmodel = "m"\napi_base = "http://127.0.0.1:${(model.address() as AddressInfo).port}"
    [extract]\ndaily_tokens = 1000000000\n[worker]\nlease_seconds = ${leaseSeconds}\n[embeddings]\nenabled = false
    [server]\nrequests_per_minute = 0\ningest_interval_minutes = 0\ncurate_interval_minutes = 0\n`;
  const newHome = (): { cwd: string; env: Record<string, string> } => {
    const home = mkdtempSync(join(folder, "home-"));
    mkdirSync(join(home, ".lerim"));
    writeFileSync(join(home, ".lerim", "config.toml"), config);
    return { cwd: home, env: { HOME: home, LERIM_DATABASE_URL: url } };
  };
  const started: ChildProcess[] = [];
  const start = (...args: string[]): ChildProcess => {
    started.push(spawn(process.execPath, [CLI, ...args, "--json"], { ...newHome(), stdio: "ignore" }));
    return started.at(-1) as ChildProcess;
  };
  const making = [CLI, "token", "create", "fleet", "--access", "write", "--scope", "all", "--json"];
  const ports = [await freePort(), await freePort()];
  return {
    url,
    addresses: ports.map((port) => `http://127.0.0.1:${port}`),
    token: JSON.parse(execFileSync(process.execPath, making, { ...newHome(), encoding: "utf8" })).token,
    start,
    startServer: (at) => start("serve", "--port", String(ports[at])),
    count: async (from) => Number((await queryOn(url, `select count(*) from ${from}`))[0]?.count),
    async close() {
      await Promise.all(started.map((child) => end(child, "SIGKILL")));
      model.close().closeAllConnections();
    },
  };
}

export async function end(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
  if (child.exitCode === null && child.signalCode === null) await Promise.all([once(child, "exit"), child.kill(signal)]);
}

/** A deterministic rule of random words, so that no two traces' rules are merged as duplicates. */
export function ruleOf(number: number): string {
  const random = seededRandom(number * 7919 + 1);
  const word = (): string => Array.from({ length: 8 }, () => "bcdfghjklmnpqrtvwxz"[Math.floor(random() * 19)]).join("");
  return `Never ship ${word()} ${word()} to ${word()} ${word()} before the ${word()} ${word()} review.`;
}

/** Submits the traces, retrying each on alternate servers until it is acknowledged. Returns the number of retries. */
export async function submitAll({ addresses, token }: Fleet, traces: number, onAcknowledged = (): void => {}): Promise<number> {
  let [next, repeats] = [0, 0];
  const send = async (number: number, attempt: number): Promise<boolean> => {
    const said = [
      ["user", `Order ${number} is ready. What is left to check?`],
      ["assistant", "Only the address, which matches the customer's record."],
      ["user", ruleOf(number)],
      ["assistant", "Understood."],
    ];
    const trace_text = JSON.stringify(said.map(([role, content]) => ({ role, content })));
    const reply = await fetch(`${addresses[(number + attempt) % addresses.length]}/api/traces`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", "idempotency-key": `run-${number}` },
      body: JSON.stringify({ trace_text, scope: `domain:desk-${number % SCOPES}`, session_id: `run-${number}` }),
    }).then(
      async (answer) => ({ status: answer.status, text: await answer.text().catch(() => "") }),
      () => undefined,
    );
    if (reply && reply.status !== 200 && reply.status !== 503)
      throw new Error(`A server answered ${reply.status}: ${reply.text}`);
    return reply?.status === 200;
  };
  const sender = async (): Promise<void> => {
    for (let number = next++; number < traces; number = next++) {
      for (let attempt = 0; !(await send(number, attempt)); attempt++, repeats++) await sleep(250);
      onAcknowledged();
    }
  };
  await Promise.all(Array.from({ length: SENDERS }, sender));
  return repeats;
}

interface Asked {
  messages: { content: string }[];
}

function replyTo({ messages }: Asked): object {
  const rules = (messages.at(-1)?.content ?? "").match(/(?<=^person: )Never .*/gm) ?? [];
  const changes = rules.map((body) => ({ op: "add", kind: "constraint", body, evidence: [{ quote: body }] }));
  const message = { role: "assistant", content: JSON.stringify({ changes }) };
  return { choices: [{ message, finish_reason: "stop" }], usage: { prompt_tokens: 1000, completion_tokens: 50 } };
}
