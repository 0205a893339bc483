import type { Script } from "node:vm";
import { unlessItFails } from "../core/unless-it-fails.js";

// An ESM import of a built-in module loads all its lazy exports, which is too slow for a hook.
const fs = process.getBuiltinModule("node:fs");
const path = process.getBuiltinModule("node:path");

/** The commands that an agent waits for, so that their start-up time matters. */
const CACHED_COMMANDS = /^(?:hook-[a-z-]+|mcp|search|ingest|catch-up)$/;
const SAVE_MILLISECONDS = 3000;
const LONG_WORK_MICROSECONDS = 5_000_000;

/** Maps each script's name to its source or its V8 code cache. On disk: a JSON line of names and lengths, then the bytes. */
type Pack = Map<string, Buffer>;

/**
 * Runs the bundled program's first script, which loads the others on demand. Compiling them takes longer than most commands do,
 * so V8's code cache for each of CACHED_COMMANDS is saved in Lerim's home, once the home has a store. The cache files may be
 * deleted at any time.
 */
export function runCompiled(launcher: string, program: "program" | "hook", words: string[]): void {
  const command = words[0] === "hook" ? `hook-${words[1]}` : String(words[0]);
  const home = homeFor(words);
  const sources = readPack(path.join(launcher, "..", `${program}.scripts`));
  const first = [...sources.keys()].find((name) => name.startsWith("./start-")) as string;
  // V8 checks a code cache only against the source's length, so the file is named after the first script, whose name changes with
  // the content of any script.
  const cache = path.join(home, "cache", "code", `${command}.${process.version}-${process.arch}-${path.basename(first, ".js")}`);
  const code: Pack = (CACHED_COMMANDS.test(command) && unlessItFails(() => readPack(cache))) || new Map();
  const savesCache = CACHED_COMMANDS.test(command) && !words.some((word) => /^(?:--dry-run|--help|-h)$/.test(word));
  loadScripts(launcher, first, sources, code, savesCache ? cacheWriter(code, cache, home, command === "mcp") : () => {});
}

type OnCompiled = (name: string, script: Script) => void;

/** Saves newly compiled scripts to the cache at exit. A server may be killed instead, so it also saves them on a timer. */
function cacheWriter(code: Pack, cache: string, home: string, isServer: boolean): OnCompiled {
  const unsaved = new Map<string, Script>();
  const save = (): void => {
    if (unsaved.size === 0 || !fs.existsSync(path.join(home, "lerim.db"))) return;
    // After a long run, such as a first ingest, V8 has discarded start-up code and compiled much else, so do not cache that.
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
    // The build emits only ASCII, so the faster latin1 decoding is safe.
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

/** A lazy exports object: the first read runs the script, and its real exports then replace the proxy as the prototype. */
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
