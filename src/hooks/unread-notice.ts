import { statSync } from "node:fs";
import { join } from "node:path";
import { type Environment, lerimHome } from "../core/environment.js";
import { learnCommandIn, MUCH_UNREAD, unreadAdvice } from "../core/reading/unread.js";
import type { Scope } from "../core/scope.js";
import { writePrivate } from "../runtime/private-files.js";
import { tallyUnread } from "../store/readings.js";
import type { Store } from "../store/store.js";

const WEEK_MILLISECONDS = 7 * 86_400_000;

/**
 * A notice for when many of a project's sessions are unread. A marker file's mtime limits it to once a week across all projects.
 */
export async function unreadNotice(
  store: Store,
  { scope_id }: Scope,
  agent: string,
  env: Environment,
): Promise<string | undefined> {
  const mark = join(lerimHome(env), "unread-notice");
  const told = statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Math.abs(Date.now() - told) < WEEK_MILLISECONDS) return undefined;
  const sessions = (await tallyUnread(store, [scope_id])).get(scope_id) ?? 0;
  if (sessions < MUCH_UNREAD) return undefined;
  writePrivate(mark, "");
  return `Lerim: ${unreadAdvice(sessions, "this project", `type ${learnCommandIn(agent)} in a new conversation`)}`;
}
