import { statSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../core/environment.js";
import { repositoryAt } from "../core/projects/git.js";
import { DURABLE_KINDS } from "../core/record.js";
import { codeNames } from "../core/records/code-names.js";
import { unlessItFails } from "../core/unless-it-fails.js";
import { gitContents } from "../runtime/git-contents.js";
import { listCodeChecks, listNameStates, saveCodeCheck } from "../store/records/code-names.js";
import { listRecords } from "../store/records/records.js";
import type { Store } from "../store/store.js";
import { nameStates } from "./stale-names.js";

const MOST_RECORDS = 2000;

/**
 * Checks whether the files and symbols that each project's records name are still in its main checkout, and stores the result for
 * later reads. Without `force`, it skips a project whose records, HEAD and git index are unchanged.
 */
export async function checkCode(
  store: Store,
  env: Environment,
  { scopes, force }: { scopes?: string[]; force?: boolean } = {},
): Promise<void> {
  for (const { scope_id, folder, changed, stamp: checked } of await listCodeChecks(store, scopes)) {
    const times = ["logs/HEAD", "index"].map((file) => unlessItFails(() => statSync(join(folder, ".git", file)).mtimeMs));
    const stamp = [changed, ...times].join(" ");
    if ((stamp === checked && !force) || !repositoryAt(folder)) continue;
    const all = await listRecords(store, { scopes: [scope_id], kinds: DURABLE_KINDS }, { limit: MOST_RECORDS });
    const records = all.filter((record) => codeNames(record).length > 0);
    const before = await listNameStates(
      store,
      records.map(({ record_id }) => record_id),
    );
    // If git is missing or fails, keep the previous results.
    const states = records.length > 0 ? unlessItFails(() => nameStates(records, before, gitContents(folder, env))) : [];
    await saveCodeCheck(store, scope_id, stamp, states ?? before);
  }
}
