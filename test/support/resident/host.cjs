// Runs the built program once for each message. Its modules are evaluated anew each time, so only compiled code is shared.
const { tmpdir } = require("node:os");
const { dirname } = require("node:path");
const { Readable } = require("node:stream");
const { setImmediate: nextTurn } = require("node:timers/promises");
const vm = require("node:vm");

const [, , CLI] = process.argv;
const IDLE_FOLDER = tmpdir();

/** Steps that do what the end of a process would. They run last first. */
const atExit = [];
const statements = [];
const patterns = new Map();

shareCompiledCode();
recordPatterns();
clearTimersAtExit();
closeDatabasesAtExit();
process.on("message", runCommand);

function runCommand({ args, cwd, env, input }) {
  process.argv = [process.execPath, CLI, ...args];
  process.chdir(cwd);
  atExit.push(() => process.chdir(IDLE_FOLDER));
  setVariables(env);
  const stdin = Readable.from(input?.length ? [Buffer.from(input)] : [], { objectMode: false });
  Object.defineProperty(process, "stdin", { value: stdin, configurable: true });
  for (const emitter of [process, process.stdout]) removeNewListenersAtExit(emitter);

  delete require.cache[CLI];
  require(CLI);
  module.children.length = 0;
  // With the channel unreferenced, `beforeExit` comes exactly when a process of the command's own would have ended.
  process.channel.unref();
  process.once("beforeExit", finishCommand);
}

async function finishCommand() {
  const status = process.exitCode ?? 0;
  process.exitCode = undefined;
  while (atExit.length > 0) atExit.pop()();
  process.channel?.ref();
  if (!(await finalizeStatements())) process.exit(status);
  // V8 drops a compiled regular expression from its cache unless it is asked for between two garbage collections.
  for (const [source, flags] of patterns.values()) new RegExp(source, flags);
  if (process.connected) process.send(status);
}

function setVariables(env) {
  const own = new Set(Object.keys(process.env));
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
  atExit.push(() => {
    for (const name of Object.keys(process.env)) if (!own.has(name)) delete process.env[name];
  });
}

function removeNewListenersAtExit(emitter) {
  const own = new Set(emitter.eventNames().flatMap((event) => emitter.listeners(event)));
  atExit.push(() => {
    for (const event of emitter.eventNames())
      for (const listener of emitter.listeners(event)) if (!own.has(listener)) emitter.off(event, listener);
  });
}

/** `src/runtime/compiled.ts` makes a `vm.Script` of each part of the bundle, and names it for its content. */
function shareCompiledCode() {
  const { Script } = vm;
  const scripts = new Map();
  vm.Script = function SharedScript(source, { filename }) {
    if (!scripts.has(filename)) scripts.set(filename, new Script(source, { filename }));
    return scripts.get(filename);
  };
}

/** Compiling the long patterns of redaction and extraction takes a third of a small ingest. */
function recordPatterns() {
  globalThis.RegExp = new Proxy(RegExp, {
    construct(target, [source, flags], newTarget) {
      const pattern = Reflect.construct(target, [source, flags], newTarget === RegExp ? target : newTarget);
      if (typeof source === "string") patterns.set(`${flags}/${source}`, [source, flags]);
      return pattern;
    },
  });
}

/** An unreferenced timer would otherwise fire during a later command. */
function clearTimersAtExit() {
  for (const name of ["setTimeout", "setInterval"]) {
    const start = globalThis[name];
    globalThis[name] = (...args) => {
      const timer = start(...args);
      atExit.push(() => clearTimeout(timer));
      return timer;
    };
  }
}

function closeDatabasesAtExit() {
  const driver = require("node-gyp-build")(dirname(require.resolve("@photostructure/sqlite/package.json")));
  driver.DatabaseSync = class extends driver.DatabaseSync {
    constructor(...args) {
      super(...args);
      atExit.push(() => this.isOpen && this.close());
    }

    prepare(...args) {
      return heldUntilExit(super.prepare(...args));
    }
  };
}

/** A stand-in for a statement, which lets go of it at exit. V8's inline caches can keep the program's own objects alive longer. */
function heldUntilExit(statement) {
  let held = statement;
  statements.push(new WeakRef(statement));
  atExit.push(() => {
    held = undefined;
  });
  const get = (_, name) => (typeof held[name] === "function" ? (...args) => held[name](...args) : held[name]);
  return new Proxy({}, { get });
}

/**
 * SQLite checkpoints and releases a closed file only once its statements are finalized, which the driver leaves to garbage
 * collection. False if one is still reachable, and so only the end of the host can release the file.
 */
async function finalizeStatements() {
  if (statements.length === 0) return true;
  await nextTurn();
  globalThis.gc();
  await nextTurn();
  return statements.splice(0).every((statement) => !statement.deref());
}
