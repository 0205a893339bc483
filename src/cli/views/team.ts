import { plural } from "../../core/text.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import type { login, sync, teamStatus } from "../../operations/team/team.js";
import type { Preview, Sharing } from "../../operations/team/team-shares.js";
import { bold, cell, dim, lines, minute, table, yellow } from "../style.js";

type Synced = ResultOf<typeof sync>["scopes"][number];

export function loginView({ url, name, access, scopes, warning }: ResultOf<typeof login>): string {
  return lines(
    `Logged in to ${url} as ${cell(name)}, with ${access} access to ${scopes ? cell(scopes.join(", "), 400) : "every scope"}.`,
    warning && yellow(`! ${warning}`),
    dim("Only what you choose is shared. In a project, run: lerim share"),
  );
}

export function sharingView({ dry_run, scope, team_scope, conversations, records, personal, synced }: Sharing): string {
  const what = conversations ? "records, quotes and whole conversations" : "records and their quotes";
  return lines(
    `${cell(scope)} ${dry_run ? "would be" : "is"} shared as ${cell(team_scope, 200)}: ${what}.`,
    lines(`It ${dry_run ? "would send" : "sends"} ${plural(records.length, "record")}.`, ...records.map(listedWithQuotes)),
    synced && syncedView(synced),
    personalView(personal),
  );
}

export function syncView({ scopes }: ResultOf<typeof sync>): string {
  return scopes.length > 0 ? lines(...scopes.map(syncedView)) : "Nothing is shared. In a project, run: lerim share";
}

export function syncedView({ scope, sent, received, forgotten, conversations_sent, refused, error }: Synced): string {
  if (error) return yellow(`! ${cell(scope)} is not in step with the team, and will be tried again. ${cell(error, 600)}`);
  const counts = [
    `sent ${plural(sent, "record")}`,
    conversations_sent > 0 && `sent ${plural(conversations_sent, "conversation")}`,
    `received ${received}`,
    forgotten > 0 && `forgot ${forgotten}`,
  ];
  return lines(
    `${cell(scope)} and the team: ${counts.filter(Boolean).join(", ")}.`,
    refused.length > 0 &&
      yellow(`! The team has forgotten these, or holds them in another scope: ${cell(refused.join(", "), 400)}`),
  );
}

export function teamView({ url, name, warning, shares }: ResultOf<typeof teamStatus>): string {
  if (!url) return "This machine is in no team. Join one with: lerim login URL";
  const rows = shares.map((one) => [
    cell(one.scope),
    cell(one.team_scope),
    one.ended || one.read_only ? "nothing" : one.conversations ? "conversations" : "records",
    [one.unsent_records, ...(one.unsent_forgetting ? ["a forgetting"] : [])].join(" and "),
    one.synced_at ? minute(one.synced_at) : "never",
  ]);
  return lines(
    `${bold(url)} as ${cell(name ?? "")}`,
    warning && yellow(`! ${warning}`),
    rows.length > 0
      ? table(["Scope", "Shared as", "Sends", "Unsent", "Last sync (UTC)"], rows)
      : "Nothing is shared. In a project, run: lerim share",
    ...shares.map(({ scope, error }) => error && yellow(`! ${cell(scope)}: ${cell(error, 600)}`)),
    personalView(shares.flatMap(({ personal }) => personal)),
  );
}

function listedWithQuotes(record: Preview["records"][number]): string {
  const further = record.quotes.filter((quote) => !record.body.toLowerCase().includes(quote.toLowerCase()));
  return lines(listed(record), ...further.map((quote) => dim(`    “${cell(quote, 400)}”`)));
}

function personalView(personal: Preview["personal"]): string | false {
  return (
    personal.length > 0 &&
    lines("Kept here, as personal or not in English. To share some: lerim share --record ID,ID", ...personal.map(listed))
  );
}

function listed({ record_id, body }: Preview["personal"][number]): string {
  return `  ${dim(record_id)}  ${cell(body, 2000)}`;
}
