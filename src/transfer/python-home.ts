import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Config, loadConfig } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { LerimError, type Warning } from "../core/errors.js";
import { asObject, asText } from "../core/json.js";
import { now, parseTime } from "../core/time.js";
import { findSource } from "../ingest/capture/connected-sources.js";
import { folderInbox } from "../ingest/inbox/folder.js";
import { editConfig, type Setting } from "../runtime/config-edit.js";
import { fileNameFor, writePrivate } from "../runtime/private-files.js";
import { attempt, optionalJson, readText } from "../sources/files.js";
import { PYTHON_STORE, pythonStore } from "../sources/python/home.js";
import { pythonLines } from "../sources/python/index.js";
import { rebased } from "../sources/python/sessions.js";
import { saveRun } from "../store/queue/runs.js";
import { everConnected, saveConnection } from "../store/sessions/connections.js";
import type { Store } from "../store/store.js";
import { submissionRows } from "./export-file.js";
import { type Entry, type Imported, importLines } from "./import-lines.js";

/** The settings that were carried over from Python Lerim. */
export interface Switched {
  projects: string[];
  profiles: string[];
  agents: string[];
  notes: string[];
}

/** Brings over what Python Lerim learnt and how it was set up. Its files are only read. */
export async function importPythonHome(
  store: Store,
  config: Config,
  env: Environment,
  home: string,
): Promise<Imported & Switched> {
  const old = loadConfig({ ...env, vars: { LERIM_HOME: home } });
  // A home that was copied from elsewhere may name a data folder that is not on this machine.
  const [folder, storeFile] = existsSync(pythonStore(old)) ? [old.dataDir, pythonStore(old)] : [home, join(home, PYTHON_STORE)];
  if (!existsSync(storeFile)) {
    const remedy = "Give the folder that holds it, usually ~/.lerim. For one of Lerim's backups, run: lerim restore";
    throw new LerimError("not_found", `${home} is not a Python Lerim home: it has no ${PYTHON_STORE}. ${remedy}`);
  }
  const [started, warnings]: [string, Warning[]] = [now(), []];
  async function* entries(): AsyncGenerator<Entry> {
    yield* pythonLines(folder, storeFile, warnings);
    for await (const value of submissionRows(folderInbox(folder), warnings))
      yield { value, place: `The submission ${value.path}` };
  }
  const imported = await importLines(store, config, entries());
  const shared = existsSync(config.file) && existsSync(old.file) && realpathSync(config.file) === realpathSync(old.file);
  const settings = shared ? [] : [...projectSettings(old, config), ...profileSettings(old, config, home, warnings)];
  if (settings.length > 0) editConfig(config, settings);
  const agents = await connectAgents(store, existsSync(join(folder, "platforms.json")) ? folder : home, warnings);
  if (Object.values(imported.added).some(Boolean)) await saveRun(store, "python-import", started, { ...imported.added });

  const keysOf = (name: string): string[] => settings.flatMap(([table, key]) => (table === name ? key : []));
  const notes = [...modelNotes(old, config, shared), ...warnings.map(({ message }) => message)];
  return { ...imported, projects: keysOf("projects"), profiles: keysOf("profiles"), agents, notes };
}

/** A project that is registered here already, by its name or its folder, stays as it is. */
function projectSettings(old: Config, config: Config): Setting[] {
  return old.projects
    .filter((project) => !config.projects.some(({ name, path }) => name === project.name || path === project.path))
    .flatMap(({ name, path, type, profile }): Setting[] => [
      ["projects", name, path],
      ["project_types", name, type],
      ["project_profiles", name, profile],
    ]);
}

/** A profile that lies in the old home is copied, so that the home can be deleted. */
function profileSettings(old: Config, config: Config, home: string, warnings: Warning[]): Setting[] {
  return Object.entries(old.settings.profiles).flatMap(([id, stored]): Setting[] => {
    if (Object.hasOwn(config.settings.profiles, id)) return [];
    const path = rebased(stored, home);
    const text = attempt(path, warnings, () => readText(path));
    if (text === undefined || !path.startsWith(home)) return [["profiles", id, path]];
    const copy = join(dirname(config.file), "profiles", `${fileNameFor(id)}.yaml`);
    if (!existsSync(copy)) writePrivate(copy, text);
    return [["profiles", id, copy]];
  });
}

async function connectAgents(store: Store, folder: string, warnings: Warning[]): Promise<string[]> {
  const connected: string[] = [];
  for (const [name, entry] of Object.entries(
    asObject(asObject(optionalJson(join(folder, "platforms.json"), warnings)).platforms),
  )) {
    const [agent, path] = [findSource(name)?.id, asText(asObject(entry).path)];
    if (!agent || !path || (await everConnected(store, agent))) continue;
    const connected_at = parseTime(asObject(entry).connected_at) ?? now();
    await saveConnection(store, { agent, path, chosen: existsSync(path), connected_at, problems: [] });
    connected.push(agent);
  }
  return connected;
}

function modelNotes(old: Config, config: Config, shared: boolean): string[] {
  const [before, after] = [old.settings.roles.agent.provider, config.settings.roles.agent.provider];
  if (after && config.settings.extract.use_model) {
    const history = shared ? " Sessions from before the switch are read locally, at no cost." : "";
    return [
      `New sessions of the registered projects go to ${after}, as config.toml says.${history} To stop that: lerim models use local`,
    ];
  }
  return before
    ? [`Lerim now extracts locally, with no key. To use ${before} again: lerim models use ${before} --model NAME`]
    : [];
}
