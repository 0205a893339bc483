import { profileList, profileRegister, profileShow, profileValidate } from "../../operations/capture/profiles.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import { bind, type Commands } from "../bind.js";
import { bold, cell, dim, lines, paragraph, table, yellow } from "../style.js";
import { recordView } from "../views/records.js";

export const commands: Commands = {
  profile(command) {
    bind(command.command("list"), "", profileList, { view: profilesView });
    bind(command.command("show"), "<name>", profileShow, { view: profileView });
    bind(command.command("validate"), "<file>", profileValidate, {
      view: ({ source_profile }) => `${source_profile} is a valid profile.`,
    });
    bind(command.command("register"), "<file>", profileRegister, {
      view: ({ source_profile }) => `Registered. Use it with: --source-profile ${source_profile}`,
    });
  },
};

function profilesView({ profiles, invalid }: ResultOf<typeof profileList>): string {
  const rows = profiles.map((profile) => [
    profile.source_profile,
    profile.record_count,
    profile.source,
    cell(profile.description, 100),
  ]);
  return lines(table(["Profile", "Records", "Source", "Keeps"], rows), ...invalid.map(({ message }) => yellow(message)));
}

function profileView(profile: ResultOf<typeof profileShow>): string {
  const section = (title: string, rules: string[]): string =>
    lines("", bold(title), ...rules.map((rule) => paragraph(`- ${rule}`, 2)));
  return lines(
    `${bold(profile.display_name)} ${dim(profile.path ?? "bundled")}`,
    paragraph(profile.description, 0),
    section("Keeps", profile.focus_rules),
    section("Drops", profile.reject_as_noise),
    section("Evidence", profile.evidence_rules),
    section("Scope", profile.scope_rules),
    section("Sets no rules", [profile.outsiders.join(", ")]),
    profile.records.length > 0 && lines("", bold("Records"), ...profile.records.map(recordView)),
  );
}
