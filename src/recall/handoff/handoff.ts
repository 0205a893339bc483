import { asObject, asText, tryJson } from "../../core/json.js";
import { findRepository } from "../../core/projects/git.js";
import type { StoredTurn } from "../../core/session.js";
import { oneLine, shorten } from "../../core/text.js";
import { customersInView } from "../../store/acting.js";
import { listLatestActive, type SessionHeader } from "../../store/sessions/sessions.js";
import { readTurns } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { ownWords } from "../../text/pasted.js";
import type { Selection } from "../selection.js";
import { safeToInject } from "../serve.js";
import { openItems } from "./open-items.js";

const SESSIONS = { listed: 100, read: 6 };
const MOST = { items: 8, files: 10 };
/** The most characters of each part of a handoff. */
const ROOM = { prompt: 300, reply: 600, item: 140 };
/** If the last prompt has fewer characters than this ("go on"), the handoff also quotes the last longer one. */
const TERSE = 40;
const EDIT = /edit|^write(?:_file)?$|^replace$|patch/i;
const PULL_REQUEST = /https:\/\/[\w.-]+\/[\w./-]+\/(?:pull|merge_requests|pull-requests)\/\d+/g;

export interface Handoff {
  session: SessionHeader;
  text: string;
}

/** A summary of where the latest session on the current branch stopped, in any agent. Falls back to other branches. */
export async function buildHandoff(
  store: Store,
  { focus, scopes, folder }: Selection,
  except?: string,
): Promise<Handoff | undefined> {
  const branch = folder && findRepository(folder, "")?.branch;
  const listed = await listLatestActive(store, { scopes: focus ? [focus.scope_id] : scopes }, SESSIONS.listed);
  const customer = customersInView(store)?.[0] || undefined;
  const others = listed.filter(({ session_id, user_id }) => session_id !== except && (user_id === null || user_id === customer));
  // Some clients record no branch, so a session without one counts as being on this branch.
  const here = others.filter((one) => !branch || (branchOf(one) ?? branch) === branch);
  let scripted: Handoff | undefined;
  for (const session of new Set([...here.slice(0, SESSIONS.read), ...others.slice(0, SESSIONS.read)])) {
    if (scripted && !here.includes(session)) break;
    const turns = (await readTurns(store, session.key)).filter(({ state, metadata }) => state === "live" && !metadata?.subagent);
    const prompts = turns.filter(({ speaker, text }) => speaker === "user" && ownWords(text).trim() !== "");
    if (prompts.length === 0 || turns.some(marksNonWork)) continue;
    const handoff = { session, text: describe(session, turns, prompts) };
    if (prompts.some(({ metadata }) => !metadata?.unvouched)) return handoff;
    scripted ??= handoff;
  }
  return scripted;
}

function describe(session: SessionHeader, turns: StoredTurn[], prompts: StoredTurn[]): string {
  const [first, last] = [prompts[0], prompts.at(-1)] as [StoredTurn, StoredTurn];
  const said = ({ text }: StoredTurn): string => shorten(oneLine(ownWords(text)), ROOM.prompt);
  const earlier = said(last).length < TERSE ? prompts.findLast((one) => said(one).length >= TERSE) : undefined;
  const after = turns.filter(({ turn, speaker }) => turn > last.turn && speaker !== "system");
  const [reply, end] = [after.findLast(({ speaker }) => speaker === "assistant"), after.at(-1)];
  const items = openItems(turns);
  const files = editedFiles(turns, session.cwd);
  const fields = {
    "It began with": first !== last && first !== earlier && said(first),
    "Before that": earlier && said(earlier),
    [last.metadata?.unvouched ? "Last asked, perhaps by a script" : "Last asked"]: said(last),
    "The agent's last words": reply ? bothEnds(oneLine(reply.text)) : end ? undefined : "None: it had not begun.",
    [end?.metadata?.failed ? "It stopped on a failure" : "It stopped at"]:
      end?.speaker === "tool" && shorten(end.text, ROOM.prompt),
    "Still open": listed(
      items.map((item) => shorten(item, ROOM.item)),
      MOST.items,
      "; ",
    ),
    "Files changed, latest first": listed(files, MOST.files, ", "),
    "Pull request": turns.flatMap(({ speaker, text }) => (speaker === "system" ? [] : (text.match(PULL_REQUEST) ?? []))).at(-1),
  };
  const when = (session.ended_at ?? session.started_at ?? session.captured_at).slice(0, 16).replace("T", " ");
  const branch = branchOf(session);
  return [
    safeToInject(
      `Latest work${branch ? ` on branch ${shorten(branch, 80)}` : ""}: a conversation in ${session.agent}, until ${when} UTC. It is history, so check the working tree.`,
    ),
    ...Object.entries(fields).flatMap(([name, value]) => (value ? `- ${name}: ${safeToInject(value)}` : [])),
    safeToInject(`To read all of it: lerim session show ${session.session_id.replace(/[^\w.:-].*/s, "")}`),
  ].join("\n");
}

/** Whether a turn shows that its session is not project work: another tool observing a session, or a reading for Lerim. */
function marksNonWork({ metadata, speaker, text }: StoredTurn): boolean {
  return Boolean(metadata?.observer) || (speaker === "tool" && /^\S*lerim_learn_next\b/.test(text));
}

function editedFiles(turns: StoredTurn[], cwd: string | null): string[] {
  const paths = turns.toReversed().flatMap(({ metadata, text }) => {
    const tool = metadata?.tool ?? "";
    const subject = EDIT.test(tool) && !metadata?.failed ? (text.split("\n")[0] ?? "").slice(tool.length + 1) : "";
    return /patch/i.test(tool) ? subject.split(" ") : subject;
  });
  const within = paths.map((path) => (cwd && path.startsWith(cwd) ? path.slice(cwd.length).replace(/^[\\/]/, "") : path));
  return [...new Set(within)].filter(
    (path) => path !== "" && !/^(?:\/tmp|.*[\\/]\.claude[\\/](?:plans|projects))[\\/]/.test(path),
  );
}

function branchOf({ metadata }: SessionHeader): string | undefined {
  return asText(asObject(tryJson(metadata ?? "")).git_branch);
}

/** Shortens a reply by cutting its middle: an agent's report opens with what was done and closes with what is left. */
function bothEnds(text: string): string {
  const half = ROOM.reply / 2;
  return text.length <= ROOM.reply ? text : `${shorten(text, half)} ${text.slice(-half).toWellFormed().replace(/^\S* /, "")}`;
}

function listed(items: string[], most: number, separator: string): string {
  return [...items.slice(0, most), ...(items.length > most ? [`and ${items.length - most} more`] : [])].join(separator);
}
