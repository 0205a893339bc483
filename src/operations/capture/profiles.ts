import * as z from "zod";
import { BUNDLED_PROFILES } from "../../core/config/bundled-profiles.js";
import type { Config } from "../../core/config/config.js";
import { findProfile } from "../../core/config/find-profile.js";
import type { Profile } from "../../core/config/profile.js";
import { readProfileFile } from "../../core/config/profile-file.js";
import { resolvePath } from "../../core/environment.js";
import { LerimError, messageOf } from "../../core/errors.js";
import { KINDS } from "../../core/record.js";
import { editConfig } from "../../runtime/config-edit.js";
import { roleMapOf } from "../../sources/traces/roles.js";
import { columnMapOf } from "../../sources/traces/table/columns.js";
import { countRecords, listRecords, type RecordTally, tallyRecords, withoutKey } from "../../store/records/records.js";
import { choice, flag, limit } from "../framework/inputs.js";
import { operation } from "../framework/operation.js";

const TOP_RECORDS = 5;
const file = z.string().min(1).describe("The YAML file");

export interface ProfileRow extends Omit<Profile, "id"> {
  source_profile: string;
  source: "bundled" | "custom";
  path: string | null;
}

export const profileList = operation({
  summary: "List the profiles, which say what is worth keeping in a line of work.",
  access: "read",
  input: z.object({}),
  async run(_input, context) {
    const { config } = context;
    const profiles: (ProfileRow & { record_count: number })[] = [];
    const invalid: { source_profile: string; message: string }[] = [];
    const store = await context.store();
    for (const id of new Set([...BUNDLED_PROFILES.map((profile) => profile.id), ...Object.keys(config.settings.profiles)])) {
      const record_count = await countRecords(store, { profile: id });
      try {
        profiles.push({ ...registeredRow(id, config), record_count });
      } catch (error) {
        invalid.push({ source_profile: id, message: messageOf(error) });
      }
    }
    return { profiles, invalid };
  },
});

export const profileShow = operation({
  summary: "Show a profile's rules and the records made under it.",
  access: "read",
  input: z.object({
    name: z.string().describe("The profile's id"),
    kind: choice(KINDS).optional().describe("Only this kind"),
    limit: limit(20, 500),
  }),
  async run(asked, context) {
    const row = registeredRow(asked.name, context.config);
    const store = await context.store();
    const filter = { profile: row.source_profile, kinds: asked.kind && [asked.kind] };
    const records = (await listRecords(store, filter, asked)).map(withoutKey);
    const tallies = await tallyRecords(store, filter);
    return {
      ...row,
      kind: asked.kind ?? null,
      records,
      records_by_kind: totals(tallies, "kind"),
      records_by_status: totals(tallies, "status"),
      scope_count: Object.keys(totals(tallies, "scope_id")).length,
      top_records: records.slice(0, TOP_RECORDS),
    };
  },
});

export const profileValidate = operation({
  summary: "Check a custom profile.",
  access: "host",
  input: z.object({ file }),
  run: async (asked, { env }) => ({ ...fileRow(resolvePath(env, asked.file)), reserved_bundled_id: false }),
});

export const profileRegister = operation({
  summary: "Make a custom profile available by its id. The file stays where it is.",
  access: "host",
  input: z.object({ file, force: flag("Replace another file that has this id") }),
  async run(asked, { config, env }) {
    const { source_profile, display_name, path } = fileRow(resolvePath(env, asked.file));
    const holder = new Map(Object.entries(config.settings.profiles)).get(source_profile);
    if (holder && holder !== path && !asked.force) {
      throw new LerimError(
        "wrong_state",
        `The id ${source_profile} belongs to ${holder}. Choose another id, or replace it with --force.`,
      );
    }
    editConfig(config, [["profiles", source_profile, path]]);
    return { source_profile, display_name, path, config_path: config.file };
  },
});

function registeredRow(name: string, config: Config): ProfileRow {
  const { id, ...profile } = findProfile(name, config);
  const path = isBundled(id) ? null : (config.settings.profiles[id] ?? null);
  return { source_profile: id, ...profile, source: path ? "custom" : "bundled", path };
}

function fileRow(path: string): ProfileRow {
  const { id, ...profile } = readProfileFile(path);
  if (isBundled(id))
    throw new LerimError("config_invalid", `${path} has the id ${id}, which a bundled profile has. Choose another.`);
  roleMapOf(profile);
  columnMapOf(profile);
  return { source_profile: id, ...profile, source: "custom", path };
}

function isBundled(id: string): boolean {
  return BUNDLED_PROFILES.some((profile) => profile.id === id);
}

function totals(tallies: RecordTally[], key: "kind" | "status" | "scope_id"): Record<string, number> {
  const sums: Record<string, number> = {};
  for (const tally of tallies) sums[tally[key]] = (sums[tally[key]] ?? 0) + tally.count;
  return sums;
}
