import type { Script } from "node:vm";
import { unlessItFails } from "../core/unless-it-fails.js";

// An import of a built-in module loads all that it could export, which takes longer than a hook may.
const fs = process.getBuiltinModule("node:fs");
const path = process.getBuiltinModule("node:path");

/** The commands that an agent waits for. */
const CACHED_COMMANDS = /^(?:hook-[a-z-]+|mcp|search|ingest|catch-up)$/;
const SAVE_MILLISECONDS = 3000;
const LONG_WORK_MICROSECONDS = 5_000_000;

/** By the name of each script, its source or its compiled code. As a file: a line of names and lengths, then the bytes. */
type Pack = Map<string, Buffer>;

/**
 * Runs the bundled program from its first script, which loads the others as it needs them. Compiling them takes longer than most
 * commands do, so V8's compiled code for each of CACHED_COMMANDS is kept in the home, once there is a store in it. The files may be
 * deleted at any time.
 */
export function runCompiled(launcher: string, program: "program" | "hook", words: string[]): void {
  const command = words[0] === "hook" ? `hook-${words[1]}` : String(words[0]);
  const home = homeFor(words);
  const sources = readPack(path.join(launcher, "..", `${program}.scripts`));
  const first = [...sources.keys()].find((name) => name.startsWith("./start-")) as string;
  // V8 itself tells one source from another only by its length. The first script's name changes with any other's content.
  const cache = path.join(home, "cache", "code", `${command}.${process.version}-${process.arch}-${path.basename(first, ".js")}`);
  const code: Pack = (CACHED_COMMANDS.test(command) && unlessItFails(() => readPack(cache))) || new Map();
  const keeps = CACHED_COMMANDS.test(command) && !words.some((word) => /^(?:--dry-run|--help|-h)$/.test(word));
  loadScripts(launcher, first, sources, code, keeps ? keeper(code, cache, home, command === "mcp") : () => {});
}

type OnCompiled = (name: string, script: Script) => void;

/** Adds newly compiled scripts to the cache at exit. A server may be killed instead, so it also adds them once they have run. */
function keeper(code: Pack, cache: string, home: string, isServer: boolean): OnCompiled {
  const unsaved = new Map<string, Script>();
  const save = (): void => {
    if (unsaved.size === 0 || !fs.existsSync(path.join(home, "lerim.db"))) return;
    // After long work, as in a first ingest, V8 has dropped some code that a short run needs, and holds much that it does not.
    if (!isServer && process.cpuUsage().user > LONG_WORK_MICROSECONDS) return;
    // The cache only saves time, so a full disk or a race over it must not fail the command.
    unlessItFails(() => {
      for (const [name, script] of unsaved) code.set(name, script.createCachedData());
      saveCode(code, cache);
    });
    unsaved.clear();
  };
  process.once("exit", (status) => status === 0 && save());
  return (name, script) => {
    if (isServer && unsaved.size === 0) setTimeout(save, SAVE_MILLISECONDS).unref();
    unsaved.set(name, script);
  };
}

function loadScripts(launcher: string, first: string, sources: Pack, code: Pack, onCompiled: OnCompiled): void {
  const vm = process.getBuiltinModule("node:vm");
  const url = process.getBuiltinModule("node:url").pathToFileURL(launcher).href;
  const requireInstalled = (name: string): unknown => process.getBuiltinModule("node:module").createRequire(launcher)(name);
  const modules = new Map<string, object>();
  const evaluate = (name: string, source: Buffer): object => {
    // The build leaves only ASCII, which needs no decoding.
    const script = new vm.Script(source.toString("latin1"), { filename: name, cachedData: code.get(name) });
    if (script.cachedDataRejected !== false) onCompiled(name, script);
    const module = { exports: {} };
    script.runInThisContext()(module, load, url, launcher);
    return module.exports;
  };
  const load = (name: string): unknown => {
    const source = sources.get(name);
    if (!source) return process.getBuiltinModule(name) ?? requireInstalled(name);
    if (!modules.has(name))
      modules.set(name, name.startsWith("./chunk-") ? onFirstUse(() => evaluate(name, source)) : evaluate(name, source));
    return modules.get(name);
  };
  load(first);
}

/** Stands for a script's exports, and runs the script when one is first read. After that the proxy is out of the way. */
function onFirstUse(evaluate: () => object): object {
  const get = (_: object, name: string): unknown => Object.setPrototypeOf(exports, evaluate())[name];
  const exports: object = Object.create(new Proxy({}, { get }));
  return exports;
}

function readPack(file: string): Pack {
  const bytes = fs.readFileSync(file);
  const pack: Pack = new Map();
  let at = bytes.indexOf("\n") + 1;
  for (const [name, length] of JSON.parse(bytes.toString("utf8", 0, at))) {
    pack.set(name, bytes.subarray(at, at + length));
    at += length;
  }
  if (at !== bytes.length) throw new Error(`${file} is damaged. Install Lerim again.`);
  return pack;
}

function homeFor(words: string[]): string {
  const named = words.includes("--lerim-home") ? words[words.indexOf("--lerim-home") + 1] : process.env.LERIM_HOME;
  return named || path.join(process.getBuiltinModule("node:os").homedir(), ".lerim");
}

function saveCode(code: Pack, cache: string): void {
  const folder = path.dirname(cache);
  const command = path.basename(cache).split(".")[0];
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const old of fs.readdirSync(folder)) if (old.startsWith(`${command}.`)) fs.rmSync(path.join(folder, old), { force: true });
  const index = Buffer.from(`${JSON.stringify([...code].map(([name, { length }]) => [name, length]))}\n`);
  fs.writeFileSync(`${cache}.${process.pid}`, Buffer.concat([index, ...code.values()]), { mode: 0o600, flush: true });
  fs.renameSync(`${cache}.${process.pid}`, cache);
}
