// esbuild plugins that take work out of the program's start.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

export const zodInEnglish = {
  name: "zod in English only",
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: 'export { default as en } from "./en.js";' })),
};

export const leanMcpServer = {
  name: "only what an MCP server uses",
  setup({ onResolve, onLoad, resolve }) {
    const inServer = /@modelcontextprotocol[\\/]server[\\/]/;
    // The SDK builds some 200 schemas as it loads. Its client needs them all and its server few, so the server gets a copy in
    // which each is marked pure, and those that nothing uses are left out.
    const namespace = "mcp-server";
    const schema = /^(const \w+Schema = )(.*(?:\n[\t})\]].*)*);$/gm;
    onResolve({ filter: /^@modelcontextprotocol\/core\b/ }, async ({ path, importer, kind, resolveDir }) =>
      inServer.test(importer) ? { ...(await resolve(path, { kind, resolveDir })), namespace } : undefined,
    );
    onResolve({ filter: /^\./, namespace }, ({ path, resolveDir }) => ({ path: join(resolveDir, path), namespace }));
    onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(schema, "$1/* @__PURE__ */ (() => $2)();"),
      resolveDir: dirname(path),
    }));

    // A server checks JSON Schema only in forms that it has a person fill in. Ours has none, so the SDK's smaller validator will do.
    onLoad({ filter: /@modelcontextprotocol[\\/]server[\\/]dist[\\/]shimsNode\.mjs$/ }, () => ({
      contents: `export { DefaultJsonSchemaValidator } from "./shimsBrowser.mjs"; export const process = globalThis.process;`,
    }));
  },
};

/** A `*.precomputed.ts` file is run here, and only the values of its exports are bundled. They must be JSON, the same anywhere. */
export const precompute = {
  name: "precompute",
  setup({ onLoad, esbuild, initialOptions: { absWorkingDir, platform, mainFields, external } }) {
    onLoad({ filter: /\.precomputed\.ts$/ }, async ({ path }) => {
      const define = { "import.meta.url": JSON.stringify(pathToFileURL(path)) };
      const options = { absWorkingDir, platform, mainFields, external, define, bundle: true, format: "cjs", write: false };
      const { outputFiles } = await esbuild.build({ ...options, entryPoints: [path] });
      const module = {};
      new Function("module", "require", outputFiles[0].text)(module, createRequire(path));
      const exports = Object.entries(module.exports).map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`);
      return { contents: exports.join("\n") };
    });
  },
};
