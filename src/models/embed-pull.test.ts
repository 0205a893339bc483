import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { scratchEnvironment, writeFile } from "../../test/support/scratch.js";
import { loadConfig } from "../core/config/config.js";
import { openEmbedder } from "./embed.js";
import { pullModel } from "./embed-pull.js";

const GRAPH = Buffer.from(Array.from({ length: 200_000 }, (_, at) => at % 251));
const FILES = { "tokenizer.json": Buffer.from("{}"), "tokenizer_config.json": Buffer.from("{ }"), "onnx/model.onnx": GRAPH };

/** A hub on loopback. Like the real one, it redirects for a large file, and gives git's hash of a small one. */
async function hub(sendGraph = (response, rest) => response.end(rest), model = "acme/tiny") {
  const ranges = [];
  const server = createServer(({ url, method, headers }, response) => {
    const content = url === "/storage" ? GRAPH : FILES[url.replace(/.*\/resolve\/\w+\//, "")];
    if (!content || url.includes("absent")) return response.writeHead(404).end();
    if (content === GRAPH && url !== "/storage") {
      const checksum = createHash("sha256").update(content).digest("hex");
      return response
        .writeHead(302, { location: "/storage", "x-linked-etag": `"${checksum}"`, "x-linked-size": content.length })
        .end();
    }
    const from = Number(/\d+/.exec(headers.range ?? "0")[0]);
    const etag = `"${createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex")}"`;
    response.writeHead(from > 0 ? 206 : 200, { etag, "content-length": content.length - from });
    if (method === "HEAD" || content !== GRAPH) return response.end(content);
    ranges.push(from);
    return sendGraph(response, content.subarray(from), ranges.length);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const env = scratchEnvironment({ vars: { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}/` } });
  writeFile(join(env.home, ".lerim", "config.toml"), `[embeddings]\nmodel = "${model}"`);
  const graph = join(env.home, ".lerim", "models", model, "onnx", "model.onnx");
  return { env, ranges, graph, pull: (onBytes = () => {}) => pullModel(loadConfig(env), env, onBytes) };
}

describe("pulling a model", () => {
  it("goes on from where a broken download stopped", async () => {
    let cut = () => {};
    const { pull, ranges, graph } = await hub((response, rest, count) => {
      cut = () => response.destroy();
      return count === 1 ? response.write(rest.subarray(0, 50_000)) : response.end(rest);
    });
    await expect(pull((done) => done > 50_000 && cut())).rejects.toThrow(
      /could not be downloaded.*goes on from where it stopped/,
    );
    expect(existsSync(graph)).toBe(false);
    await pull();
    expect(ranges).toEqual([0, 50_000]);
    expect(readFileSync(graph).equals(GRAPH)).toBe(true);
  });

  it("keeps what is whole, and replaces what is damaged", async () => {
    const { pull, graph } = await hub();
    await pull();
    writeFile(graph, Buffer.alloc(GRAPH.length));
    expect((await pull()).files.map(({ status }) => status)).toEqual(["kept", "kept", "downloaded"]);
  });

  it("discards what does not match its checksum", async () => {
    const { pull, graph, env } = await hub((response, rest) => response.end(Buffer.alloc(rest.length)));
    await expect(pull()).rejects.toThrow("does not match its checksum");
    expect(readdirSync(join(graph, ".."))).toEqual([]);
    expect(await openEmbedder(loadConfig(env), env)).toBeUndefined();
  });

  it("names the file that a model lacks", async () => {
    await expect((await hub(undefined, "acme/absent")).pull()).rejects.toThrow("The hub has no tokenizer.json for acme/absent");
  });
});
