import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { Config } from "../../core/config/config.js";
import { resolvePath } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { statOf } from "../../sources/files.js";
import { storePath } from "../../store/open.js";
import { traitsOf } from "../../store/traits.js";
import { backupsFolder, listBackups, newBackupPath, STORE_FILE } from "../../store/transfer/backups.js";
import { backUp, restoreFrom } from "../../transfer/backup.js";
import type { Context } from "../framework/contract.js";
import { confirmation } from "../framework/inputs.js";
import { operation } from "../framework/operation.js";

export const backup = operation({
  summary: "Copy the store, the submissions and the config, while others go on writing.",
  access: "host",
  input: z.object({ folder: z.string().min(1).optional().describe("Where to put it. Default: backups/ in Lerim's home") }),
  async run({ folder }, { config, env, store }) {
    refuseWithOwnTools(config, "backup");
    const usual = newBackupPath(config.dataDir);
    const asked = folder && resolvePath(env, folder);
    if (asked && statOf(asked)?.isDirectory() === false)
      throw new LerimError("usage", `${asked} is a file, and a backup is a folder. Name a folder, or a new one.`);
    const path = !asked ? usual : existsSync(asked) ? join(asked, `lerim-${basename(usual)}`) : asked;
    return { ...(await backUp(await store(), config, env, path)) };
  },
});

export const restore = operation({
  summary: "Put a backup in the store's place. What it replaces is kept among the backups.",
  access: "host",
  input: z.object({
    backup: z.string().min(1).optional().describe("Its folder or its name. Default: the latest"),
    ...confirmation,
  }),
  async run(asked, context) {
    refuseWithOwnTools(context.config, "restore");
    const path = findBackup(asked.backup, context);
    const plan = { dry_run: asked.dry_run, path, store: storePath(context.config) };
    if (asked.dry_run) return { ...plan, restored: null };
    if (!asked.yes)
      throw new LerimError("usage", "Restoring replaces the store, so nothing was changed. To go ahead, add --yes.");
    return { ...plan, restored: await restoreFrom(context.store, context.config, context.env, path) };
  },
});

function refuseWithOwnTools(config: Config, action: "backup" | "restore"): void {
  const { ownTools } = traitsOf(config);
  if (ownTools) throw new LerimError("wrong_state", ownTools[action]);
}

function findBackup(name: string | undefined, { config, env }: Context): string {
  const typed = name && resolvePath(env, name);
  const candidates = typed
    ? [basename(typed) === STORE_FILE ? dirname(typed) : typed, join(backupsFolder(config.dataDir), name)]
    : listBackups(config.dataDir)
        .filter((folder) => /Z$|migration$/.test(folder))
        .toReversed();
  const found = candidates.find((folder) => existsSync(join(folder, STORE_FILE)));
  if (found === config.dataDir) throw new LerimError("usage", `${found} is the store itself. Name a backup.`);
  if (found) return found;
  const missing = typed ? `${typed} is not a backup: it holds no ${STORE_FILE}` : "There is no backup";
  throw new LerimError(
    "not_found",
    `${missing}. Lerim's own are in ${backupsFolder(config.dataDir)}. For an export, run: lerim import FILE`,
  );
}
