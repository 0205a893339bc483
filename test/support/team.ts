import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { ingest, ingestSessions } from "../../src/operations/capture/ingest.js";
import { operation, perform } from "../../src/operations/framework/operation.js";
import { OPERATIONS } from "../../src/operations/index.js";
import { headersOf } from "../tokens/stores.js";
import { repository, writeClaudeSession } from "./histories.js";
import { machine } from "./lerim.js";
import { scratchEnvironment } from "./scratch.js";
import { quietMachine, serve } from "./served.js";

export const SHOP = "project:github.com/acme/shop";
export const REMOTES = ["git@github.com:acme/shop.git", "https://github.com/Acme/shop"];

const ingestOffline = operation({ ...ingest, run: ingestSessions });

/** A real server, and ways to call it as its admin. */
export async function teamServer(config = "") {
  const lerim = quietMachine(config);
  const { token: admin } = lerim.json(["token", "create", "admin", "--scope", "all", "--access", "admin"]);
  const { url, call } = await serve(lerim);
  async function ask(name: string, input: object = {}) {
    const { status, body } = await call(`/api/operations/${name}`, input, headersOf(admin));
    if (status !== 200) throw new Error(`${name} gave ${status}: ${body.error}`);
    return body;
  }
  const token = async (name: string, access = "write", scopes = [SHOP]) =>
    (await ask("tokenCreate", { name, access, scopes })).token;
  const bodies = async (status = "active") =>
    durable((await ask("recordsList", { status, limit: 1000 })).rows).map(({ body }) => body);
  return { ...lerim, url, call, ask, token, bodies };
}

/** A home with a clone, always on SQLite. Operations run in this process, which is much quicker than starting the program for each. */
export function laptop(folder: string, remote?: string) {
  const lerim = machine(undefined, { LERIM_DATABASE_URL: "" });
  const cwd = repository(join(lerim.home, folder), remote);
  const env = scratchEnvironment({ home: lerim.home, cwd });
  // biome-ignore lint/suspicious/noExplicitAny: results are checked by the tests
  const act = (name: keyof typeof OPERATIONS, input: object = {}): Promise<any> =>
    perform(OPERATIONS[name] as never, input, { env, atTerminal: true });
  const write = (texts: string | string[], options = {}) =>
    writeClaudeSession(
      lerim.home,
      [texts].flat().flatMap((user) => [{ user }, { assistant: "Understood." }]),
      { cwd, ...options },
    );
  /** States something in a conversation of its own, which is learnt from with no word to the team. */
  async function say(texts: string | string[], options = {}) {
    write(texts, options);
    await perform(ingestOffline, {}, { env });
  }
  async function sync() {
    const { scopes } = await act("sync");
    const failed = scopes.find(({ error }) => error);
    if (failed) throw new Error(failed.error);
    return scopes[0];
  }
  const list = async (status = "active") => durable((await act("recordsList", { status, limit: 1000 })).rows);
  const bodies = async (status?: string) => (await list(status)).map(({ body }) => body).sort();
  const idOf = async (words: string) => (await list("all")).find(({ body }) => body.includes(words)).record_id;
  return { ...lerim, cwd, act, write, say, sync, list, bodies, idOf };
}

export type Laptop = ReturnType<typeof laptop>;

/** A server, and two laptops that share their clones of one repository. */
export async function team(config = "") {
  const server = await teamServer(config);
  const [a, b] = [laptop("code/shop", REMOTES[0]), laptop("elsewhere/storefront", REMOTES[1])];
  for (const [name, member] of Object.entries({ first: a, second: b })) {
    await member.act("login", { url: server.url, token: await server.token(name) });
    await member.act("share");
  }
  async function syncAll() {
    for (const member of [a, b, a]) await member.sync();
  }
  return { server, a, b, syncAll };
}

export async function listen(handler: RequestListener) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A network between a laptop and a server, which keeps what it carried and can fail. */
export async function wire(target: string) {
  const state = { carried: "", fault: undefined as "down" | "lose push reply" | undefined, beforePush: async () => {} };
  const url = await listen(async (request, response) => {
    if (state.fault === "down") return response.destroy();
    const body = Buffer.concat(await request.toArray()).toString();
    const isPush = request.url?.endsWith("teamPush");
    state.carried += body;
    if (isPush) await state.beforePush();
    const headers = { authorization: request.headers.authorization ?? "", "content-type": "application/json" };
    const reply = await fetch(target + request.url, { method: "POST", headers, body });
    const text = await reply.text();
    return isPush && state.fault ? response.destroy() : response.writeHead(reply.status).end(text);
  });
  return Object.assign(state, { url });
}

function durable(rows) {
  return rows.filter(({ kind }) => kind !== "episode");
}
