import { asObject, isObject, type JsonObject } from "../core/json.js";
import type { Launcher } from "../runtime/launcher.js";
import type { EntryShape, Place } from "./client.js";
import type { Document } from "./document.js";
import { type Piece, settingsPiece } from "./piece.js";
import type { Path } from "./syntax/syntax.js";

const NAME = "lerim";
const REMOTE_KEYS = ["url", "httpUrl", "serverUrl", "uri"];

/** The `lerim` entry in a client's list of MCP servers. With `replace`, the user's additions to it are dropped. */
export function serverEntry(file: string, place: Place, launcher: Launcher, replace = false): Piece {
  const entryIn = (document: Document): JsonObject => asObject(document.get(locate(document, place).path));
  return settingsPiece("mcp", file, place.syntax, {
    isPresent: (document) => document.get(locate(document, place).path) !== undefined,
    add(document) {
      const { path, shape } = locate(document, place);
      refuseIncluded(document, path);
      const isFresh = replace || !isObject(document.get(path));
      const written = isFresh ? document.set(path, freshEntry(shape, launcher)) : update(document, path, shape, launcher);
      return (shape.nested ?? [])
        .filter(([key]) => written.get([...path, ...key]) === undefined)
        .reduce((edited, [key, value]) => edited.set([...path, ...key], value), written);
    },
    remove: (document, original) => document.remove(locate(document, place).path, original),
    commands(document) {
      const { command, cmd, args = [] } = launchFields(entryIn(document));
      const words = [command ?? cmd ?? [], args].flat().map(String);
      const home = asObject(launchFields(entryIn(document))[locate(document, place).shape.environmentKey]).LERIM_HOME;
      return words.length > 0 ? [home ? [...words, `LERIM_HOME=${home}`] : words] : [];
    },
    obstacles(document) {
      const { disabled, enabled } = entryIn(document);
      const off =
        disabled === true || enabled === false ? ["the lerim entry is disabled, and was left so. Enable it to use Lerim."] : [];
      return [...off, ...(place.obstacles?.(document) ?? [])];
    },
  });
}

export function freshEntry(shape: EntryShape, launcher: Launcher): JsonObject {
  const variables = variablesOf(shape, launcher);
  return {
    ...shape.launch(launcher.node, [launcher.script, "mcp"]),
    ...shape.defaults,
    ...(Object.keys(variables).length > 0 && { [shape.environmentKey]: variables }),
  };
}

function variablesOf(shape: EntryShape, { home }: Launcher): Record<string, string> {
  return { ...shape.variables, ...(home && { LERIM_HOME: home }) };
}

function locate(document: Document, place: Place): { path: Path; shape: EntryShape } {
  const { successor } = place;
  const servers = successor && document.get(successor.key);
  // In the older layout, this key could be a server named "servers". A string `type` tells that case apart.
  const { key, entry } = successor && isObject(servers) && typeof servers.type !== "string" ? successor : place;
  return { path: [...key, NAME], shape: entry };
}

function update(document: Document, path: Path, shape: EntryShape, launcher: Launcher): Document {
  const entry = asObject(document.get(path));
  const launch = launchFields(entry);
  if (REMOTE_KEYS.some((key) => key in launch)) {
    throw document.refusal("has a lerim entry that points at a remote server", "To replace that entry, add --force.");
  }
  const at = launch === entry ? path : [...path, "transport"];
  const absent = Object.entries(shape.defaults ?? {}).filter(([key]) => !(key in entry));
  const fields = [...Object.entries(shape.launch(launcher.node, [launcher.script, "mcp"])), ...absent];
  const updated = fields.reduce((edited, [key, value]) => edited.set([...at, key], value), document);
  const variables = [...at, shape.environmentKey];
  return Object.entries(variablesOf(shape, launcher)).reduce(
    (edited, [name, value]) =>
      edited.get(variables) ? edited.set([...variables, name], value) : edited.set(variables, { [name]: value }),
    updated,
  );
}

// Cline rewrites an entry so that its launch fields are nested under `transport`.
function launchFields(entry: JsonObject): JsonObject {
  return isObject(entry.transport) ? entry.transport : entry;
}

function refuseIncluded(document: Document, path: Path): void {
  for (const depth of path.keys()) {
    const included = document.get([...path.slice(0, depth + 1), "$include"]);
    if (included) throw document.refusal(`keeps its MCP servers in ${included}`, "Add the lerim entry to that file by hand.");
  }
}
