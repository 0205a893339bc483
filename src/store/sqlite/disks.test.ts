import fs, { existsSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.js";
import { scopeOf } from "../../core/scope.js";
import { listScopes, saveScope } from "../scopes.js";
import { openSqliteStore } from "./open.js";

/** A test can mount neither NFS nor exFAT, so one call answers as it does there. */
function answerWith(call: "statfsSync" | "linkSync", answer) {
  const spy = vi.spyOn(fs, call).mockImplementation(answer);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
}

async function write(path, name) {
  const store = await openSqliteStore(path);
  await saveScope(store, scopeOf("domain", name));
  await store.compact();
  const outcome = { scopes: (await listScopes(store)).length, hasLog: existsSync(`${path}-shm`) };
  await store.close();
  return outcome;
}

it.runIf(process.platform === "linux")("keeps no write-ahead log on a network disk, in a new store or an old one", async () => {
  const [old, fresh] = [join(scratchFolder(), "lerim.db"), join(scratchFolder(), "lerim.db")];
  expect(await write(old, "a")).toEqual({ scopes: 1, hasLog: true });
  answerWith("statfsSync", () => ({ type: 0x6969 }));
  expect(await write(old, "b")).toEqual({ scopes: 2, hasLog: false });
  expect(await write(fresh, "a")).toEqual({ scopes: 1, hasLog: false });
});

it("creates a store on a disk without hard links", async () => {
  answerWith("linkSync", () => {
    throw Object.assign(new Error("operation not permitted"), { code: "EPERM" });
  });
  expect(await write(join(scratchFolder(), "lerim.db"), "a")).toMatchObject({ scopes: 1 });
  expect(fs.linkSync).toHaveBeenCalled();
});
