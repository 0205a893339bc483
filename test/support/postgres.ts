import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

// PostgreSQL refuses to run as root.
const NOBODY = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

/** One of PostgreSQL's programs: in `LERIM_POSTGRES_BIN`, or on the PATH. */
export function postgresProgram(name: string): string {
  return join(process.env.LERIM_POSTGRES_BIN ?? "", name);
}

export async function queryOn(url: string, text: string, values?: unknown[]): Promise<pg.QueryResultRow[]> {
  const client = new pg.Client({ connectionString: url }).on("error", () => {});
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

export interface Cluster {
  /** Add a database's name to it. */
  url: string;
  start(): Promise<void>;
  /** Ends it as a crash would, with nothing flushed. */
  crash(): Promise<void>;
  remove(): Promise<void>;
}

/** A new PostgreSQL server on a free loopback port. Its locale does not sort by bytes, as most do not. */
export async function startCluster(settings: string[] = []): Promise<Cluster> {
  const folder = mkdtempSync(join(tmpdir(), "lerim-postgres-"));
  if (NOBODY) chownSync(folder, NOBODY.uid, NOBODY.gid);
  const asOwner = { ...NOBODY, cwd: folder, env: { PATH: process.env.PATH } };
  const locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"];
  execFileSync(postgresProgram("initdb"), ["-D", folder, "-U", "postgres", "--auth=trust", "--no-sync", ...locale], asOwner);
  const port = await freePort();
  const url = `postgres://postgres@127.0.0.1:${port}/`;
  const options = [`port=${port}`, "listen_addresses=127.0.0.1", "unix_socket_directories=", ...settings].flatMap((one) => [
    "-c",
    one,
  ]);
  let crash = async (): Promise<void> => {};
  async function start(): Promise<void> {
    const server = spawn(postgresProgram("postgres"), ["-D", folder, ...options], { ...asOwner, stdio: "ignore" });
    const ended = once(server, "exit");
    crash = async () => void (await Promise.all([server.kill("SIGQUIT"), ended]));
    while (!(await queryOn(`${url}postgres`, "select").catch(() => undefined))) {
      if (server.exitCode !== null) throw new Error(`PostgreSQL ended with ${server.exitCode} as it started.`);
      await sleep(100);
    }
  }
  await start();
  return { url, start, crash: () => crash(), remove: () => crash().then(() => rmSync(folder, { recursive: true })) };
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as { port: number };
  await once(probe.close(), "close");
  return port;
}
