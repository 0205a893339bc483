import { existsSync, linkSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.js";
import { scopeOf } from "../../core/scope.js";
import { listScopes, saveScope } from "../scopes.js";
import { openSqliteStore } from "./open.js";

// A test can mount neither NFS nor exFAT, so these two calls answer as they do there.
vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, statfsSync: vi.fn(fs.statfsSync), linkSync: vi.fn(fs.linkSync) };
});
afterEach(() => void vi.resetAllMocks());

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
  vi.mocked(statfsSync).mockReturnValue({ type: 0x6969 } as never);
  expect(await write(old, "b")).toEqual({ scopes: 2, hasLog: false });
  expect(await write(fresh, "a")).toEqual({ scopes: 1, hasLog: false });
});

it("creates a store on a disk without hard links", async () => {
  vi.mocked(linkSync).mockImplementation(() => {
    throw Object.assign(new Error("operation not permitted"), { code: "EPERM" });
  });
  expect(await write(join(scratchFolder(), "lerim.db"), "a")).toMatchObject({ scopes: 1 });
});
