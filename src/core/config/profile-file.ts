import { readFileSync, statSync } from "node:fs";
import { parse } from "yaml";
import { LerimError, messageOf } from "../errors.js";
import { asObject, isObject, type JsonObject } from "../json.js";
import { megabytes } from "../limits.js";
import { storable } from "../text.js";
import { BARE_USERS, CUSTOMERS } from "./bundled-profiles.js";
import type { Profile } from "./profile.js";

const MAX_BYTES = 1024 * 1024;
const ID = /^[a-z0-9][a-z0-9_-]{0,63}$/;

/** A custom profile from its YAML file. The error lists every fault at once. Keys that it does not know are ignored. */
export function readProfileFile(path: string): Profile {
  const fields = readFields(path);
  const faults: string[] = [];
  const text = (key: string): string => {
    const value = fields[key];
    if (typeof value === "string" && value.trim()) return value.trim();
    faults.push(`${key} ${value ? "must be text" : "is missing"}`);
    return "";
  };
  const list = (key: string, required = true): string[] => {
    const items = [fields[key]].flat().filter(Boolean).map(ruleText);
    if (items.includes(undefined)) faults.push(`${key} must be a list of sentences`);
    else if (required && !items.some(Boolean)) faults.push(`${key} needs at least one entry`);
    return items.filter((item): item is string => Boolean(item));
  };

  const outsiders = list("outsiders", false).map((actor) => actor.toLowerCase().replace(/[\s-]+/g, "_"));
  const profile: Profile = {
    id: text("id").toLowerCase(),
    display_name: text("display_name"),
    description: text("description"),
    focus_rules: list("focus_rules"),
    reject_as_noise: list("reject_as_noise"),
    evidence_rules: list("evidence_rules"),
    scope_rules: list("scope_rules"),
    outsiders: [...CUSTOMERS, ...outsiders.flatMap((actor) => (actor === "user" ? BARE_USERS : actor))],
    mask_personal: /^(?:true|yes)$/i.test(String(fields.mask_personal)),
    roles: Object.fromEntries(Object.entries(asObject(fields.roles)).map(([name, role]) => [name, String(role)])),
    ...(isObject(fields.columns) && {
      columns: Object.fromEntries(Object.entries(fields.columns).map(([field, heading]) => [field, String(heading)])),
    }),
  };
  if (profile.id && !ID.test(profile.id)) faults.push("id may hold only letters, digits, - and _, and at most 64 of them");
  if (!/^(?:true|yes|false|no)$/i.test(String(fields.mask_personal ?? "no"))) faults.push("mask_personal must be true or false");
  if (fields.roles && !isObject(fields.roles)) faults.push("roles must be lines such as `tenant: customer`");
  if (fields.columns && !isObject(fields.columns)) faults.push("columns must be lines such as `text: Message`");
  if (faults.length > 0) throw invalid(path, faults.join("; "));
  return profile;
}

function readFields(path: string): JsonObject {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw new LerimError("not_found", `There is no profile file at ${path}. Put it there, or register another.`);
  if (stats.size > MAX_BYTES)
    throw new LerimError("limit_exceeded", `${path} is larger than ${megabytes(MAX_BYTES)}. Shorten the profile.`);
  const text = new TextDecoder().decode(readFileSync(path));
  if (/[\0\ufffd]/.test(text)) throw invalid(path, "it is not saved as UTF-8");
  let fields: unknown;
  try {
    // The failsafe schema reads every scalar as a string, so `id: 2026` is not a number and `- no` is not a boolean.
    fields = parse(storable(text), { schema: "failsafe", merge: true, logLevel: "error" });
  } catch (error) {
    throw invalid(path, messageOf(error).replace(/:?\n[\s\S]*/, ""));
  }
  if (!isObject(fields)) throw invalid(path, "it must be YAML with keys such as id and focus_rules");
  return fields;
}

/** YAML reads an unquoted `- Refunds: who approves them` as a mapping, which is not what its author meant. */
function ruleText(item: unknown): string | undefined {
  if (typeof item === "string") return item.trim();
  const [entry, ...more] = Object.entries(asObject(item));
  return entry && more.length === 0 && typeof entry[1] === "string" ? entry.join(": ") : undefined;
}

function invalid(path: string, fault: string): LerimError {
  return new LerimError(
    "config_invalid",
    `${path} is not a valid profile: ${fault}. Correct it, then check it with: lerim profile validate`,
  );
}
