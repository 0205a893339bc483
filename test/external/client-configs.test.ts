import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import JSON5 from "json5";
import { parse as parseToml } from "smol-toml";
import { describe, expect, it } from "vitest";
import { parse as parseYaml } from "yaml";
import { clientNamed } from "../../src/connect/clients.js";
import { connectServer, disconnect } from "../../src/connect/connect.js";
import { inspectClient } from "../../src/connect/inspect.js";
import { mutated } from "../faults/mutate.js";
import { pieces } from "../redaction/pieces.js";
import { scratchEnvironment, writeFile } from "../support/scratch.js";
import { shared } from "../support/shared.js";

const cases = JSON.parse(readFileSync(shared("corpus/configs/cases.json"), "utf8"));
const launcher = { node: "/opt/my node/bin/node", script: "C:\\Lérim\\dist\\cli.js" };
const parsers = {
  json: JSON.parse,
  jsonc: JSON5.parse,
  json5: JSON5.parse,
  toml: parseToml,
  yaml: (text) => parseYaml(text, { version: "1.1" }),
};

function connectCopy({ file, target, syntax }) {
  const env = scratchEnvironment();
  const original = readFileSync(shared("corpus/configs", file), "utf8");
  const path = writeFile(join(env.home, "config", basename(file)), original);
  const [client, request] = [clientNamed(target), { env, launcher, configPath: path, dryRun: false }];
  const parse = (text) => JSON.parse(JSON.stringify((text.trim() && parsers[syntax](text.replace(/^\ufeff/, ""))) || {}));
  return {
    client,
    request,
    original,
    path,
    parse,
    result: connectServer(client, request),
    read: () => readFileSync(path, "utf8"),
  };
}

const expecting = (...kinds) => cases.filter((each) => kinds.includes(each.expect));

describe("configs as people keep them", () => {
  it("has every case", () => expect(expecting("add", "update", "refuse", "leave")).toHaveLength(55));

  it.each(expecting("add", "update"))("$expect $file", (sample) => {
    const { client, request, original, parse, result, read } = connectCopy(sample);
    const text = read();
    expect(result.status).toBe(sample.expect === "add" ? "installed" : "updated");
    expect(readFileSync(result.backup_path, "utf8")).toBe(original);
    for (const kept of [...sample.keep, ...(original.match(/(?<=^|\s)(?:#|\/\/) .*/gm) ?? [])]) expect(text).toContain(kept);
    expect(text.startsWith("\ufeff")).toBe(original.startsWith("\ufeff"));
    expect(text).not.toMatch(original.includes("\r\n") ? /(?<!\r)\n/ : /\r/);

    const expected = parse(original);
    const servers = sample.key.reduce((map, key) => (map[key] ??= {}), expected);
    const entry = sample.key.reduce((map, key) => map[key], parse(text)).lerim;
    expect([entry.command ?? entry.cmd, entry.args ?? []].flat()).toEqual([launcher.node, launcher.script, "mcp"]);
    servers.lerim = servers.lerim ? { ...servers.lerim, command: entry.command, args: entry.args } : entry;
    if (sample.target === "codex")
      servers.lerim.tools = { ...servers.lerim.tools, lerim_learn_next: { output_token_limit: 10_000 } };
    expect(parse(text)).toEqual(expected);

    expect(connectServer(client, request).status).toBe("already_configured");
    expect(inspectClient(client, request).configured).toBe(true);
    expect(read()).toBe(text);

    expect(disconnect(client, "mcp", request).status).toBe("removed");
    if (sample.expect === "add") expect(read()).toBe(original);
    else expect(sample.key.reduce((map, key) => map?.[key], parse(read()))?.lerim).toBeUndefined();
  });

  it.each(expecting("refuse"))("refuse $file", (sample) => {
    const { original, path, result, read } = connectCopy(sample);
    expect(result).toMatchObject({ status: "failed", message: expect.stringContaining(path) });
    expect(result.message).toMatch(/on line \d|map|mcp\.json5/);
    expect(read()).toBe(original);
    expect(readdirSync(dirname(path))).toHaveLength(1);
  });

  it.each(expecting("leave"))("leave $file", (sample) => {
    const { original, result, read } = connectCopy(sample);
    expect(read()).toBe(original);
    const written = sample.target === "openhuman" ? result.message : readFileSync(result.config_path, "utf8");
    expect(written).toContain(launcher.node);
  });

  it.each([
    ["gemini-cli/allow-list/settings.json", /mcp\.allowed/],
    ["roo-code/disabled-entry/mcp_settings.json", /disabled/],
  ])("tells the user what %s keeps from working", (file, note) => {
    expect(connectCopy(cases.find((each) => each.file === file)).result.notes.join()).toMatch(note);
  });

  it("writes no enabled field in OpenCode 2's layout", () => {
    expect(connectCopy(cases.find((each) => each.file.includes("v2-servers"))).read()).not.toContain("enabled");
  });
});

it.each(expecting("add", "update"))("edits a damaged $file into one that has the entry, or leaves it untouched", (sample) => {
  const { client, request, original, path, read } = connectCopy(sample);
  const make = pieces(7);
  for (let round = 0; round < 20; round++) {
    writeFile(path, mutated(original, make));
    const before = read();
    const { status } = connectServer(client, request);
    if (status === "installed" || status === "updated")
      expect(inspectClient(client, request), before).toMatchObject({ configured: true });
    else expect(read(), status).toBe(before);
  }
});
