import { distance } from "fastest-levenshtein";
import { isObject, type JsonObject } from "../json.js";
import { SCOPE_TYPES } from "../scope.js";
import { readLayer, settingKeys } from "./settings.js";

/** Python Lerim's keys that have no effect here. A file that both programs share may keep them. */
const PYTHON_KEYS = `agents semantic_search observability cloud server.ingest_window_days server.ingest_max_sessions
  roles.agent.temperature roles.agent.curate_max_llm_calls roles.agent.answer_max_retrieval_actions`.split(/\s+/);
const SCOPE = new RegExp(`^(?:all$|(?:${SCOPE_TYPES.join("|")}):.)`);
const TRUST = new RegExp(`. in (?:${SCOPE_TYPES.join("|")}):.`);

export interface Mistake {
  message: string;
  remedy: string;
}

/** The settings in a config file that load but do nothing, each with its likely spelling. */
export function mistakesIn(file: string): Mistake[] {
  const layer = readLayer(file);
  const keys = settingKeys();
  const unknown = unknownKeys(layer, "", [...keys, ...PYTHON_KEYS]).map((key): Mistake => {
    const likely = likeliest(key, keys);
    const remedy = likely ? `Did you mean ${shown(likely)}?` : "Remove it, or see docs/configuration.md for the settings.";
    return { message: `In ${file}, ${shown(key)} is not a setting, so it does nothing.`, remedy };
  });
  const entries = (key: string, form: RegExp, mend: (entry: string) => string): Mistake[] =>
    [isObject(layer.review) ? layer.review[key] : []]
      .flat()
      .filter((entry): entry is string => typeof entry === "string" && !form.test(entry))
      .map((entry) => ({
        message: `In ${file}, "${entry}" under [review] ${key} matches no scope, so it does nothing.`,
        remedy: `Did you mean "${mend(entry)}"? For the scopes, see: lerim scope list`,
      }));
  const asTrust = (entry: string): string => {
    const [agent, scope = "NAME"] = entry.split(" in ");
    return `${agent} in ${asScope(scope)}`;
  };
  return [...unknown, ...entries("approval_only", SCOPE, asScope), ...entries("trusted", TRUST, asTrust)];
}

function unknownKeys(table: JsonObject, prefix: string, known: string[]): string[] {
  return Object.entries(table).flatMap(([name, value]) => {
    const key = prefix + name;
    if (known.includes(key)) return [];
    return isObject(value) ? unknownKeys(value, `${key}.`, known) : [key];
  });
}

/** The setting closest to a mistyped key by edit distance, or else a setting with a similar name in another table. */
function likeliest(typed: string, keys: string[]): string | undefined {
  const nameOf = (key: string): string => key.slice(key.lastIndexOf(".") + 1);
  const nearest = (part: (key: string) => string): string | undefined => {
    const word = part(typed.toLowerCase());
    const [best] = keys.map((key) => ({ key, edits: distance(word, part(key)) })).sort((a, b) => a.edits - b.edits);
    return best && best.edits <= Math.ceil(word.length / 5) ? best.key : undefined;
  };
  return nearest((key) => key) ?? nearest(nameOf);
}

function asScope(entry: string): string {
  if (entry.trim().toLowerCase() === "all") return "all";
  const colon = entry.indexOf(":");
  const typed = colon < 0 ? "domain" : entry.slice(0, colon).toLowerCase();
  const [type] = SCOPE_TYPES.toSorted((a, b) => distance(typed, a) - distance(typed, b));
  return `${type}:${entry.slice(colon + 1).trim() || "NAME"}`;
}

function shown(key: string): string {
  return key.replace(/^(.+)\.([^.]+)$/, "[$1] $2");
}
