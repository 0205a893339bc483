// Bundles the program into dist/. With --types it also writes the library's type declarations.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { build, transform } from "esbuild";
import { precompute, zodInEnglish } from "./build-plugins.mjs";

const root = join(import.meta.dirname, "..");
const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

rmSync(join(root, "dist"), { recursive: true, force: true });
mkdirSync(join(root, "dist"));
const common = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  // Dependencies stay external: native code cannot be bundled, and few users need the PostgreSQL packages. zod and kysely are
  // bundled, and are listed as dependencies only for their types.
  external: Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => !["zod", "kysely"].includes(name)),
  logLevel: "warning",
  plugins: [zodInEnglish, precompute],
};
// Node starts a CommonJS file much faster than an ES module.
writeFileSync(join(root, "dist", "package.json"), '{ "type": "commonjs" }\n');
await Promise.all([
  buildScripts("program", "src/cli/main.ts"),
  buildScripts("hook", "src/hooks/main.ts"),
  build({
    ...common,
    entryPoints: { cli: "src/cli/start.ts", mcp: "src/mcp/main.ts" },
    outdir: "dist",
    format: "cjs",
  }),
  build({
    ...common,
    entryPoints: {
      index: "src/index.ts",
      "reader-thread": "src/ingest/capture/reader-thread.ts",
    },
    outdir: "dist",
    outExtension: { ".js": ".mjs" },
    splitting: true,
    format: "esm",
    // Some bundled packages are CommonJS, and expect `__filename` and `require`.
    define: { __filename: "import.meta.filename" },
    banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
  }),
  build({
    ...common,
    entryPoints: ["src/client.ts", "src/ai-sdk.ts"],
    outdir: "dist",
    outExtension: { ".js": ".mjs" },
    // Splitting makes both entries import the same LerimClientError class, so `instanceof` works across them.
    splitting: true,
    chunkNames: "client-[hash]",
    format: "esm",
    platform: "neutral",
    minify: false,
  }),
  build({
    absWorkingDir: root,
    entryPoints: ["main.tsx", "main.css", "index.html", "icon.svg"].map((file) => `dashboard/${file}`),
    outdir: "dist/dashboard",
    bundle: true,
    minify: true,
    format: "esm",
    loader: { ".html": "copy", ".svg": "copy" },
    logLevel: "warning",
  }),
]);

if (process.argv.includes("--types")) {
  const compiler = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin", "tsc");
  const flags = ["--noEmit", "false", "--emitDeclarationOnly", "--rootDir", "src", "--outDir", "dist/types"];
  execFileSync(process.execPath, [compiler, ...flags], { cwd: root, stdio: "inherit" });
  writeFileSync(join(root, "dist", "types", "package.json"), '{ "type": "module" }\n');
}

/**
 * Splits a program at its dynamic imports into scripts for `src/runtime/compiled.ts`: V8 can cache a script's compiled code, but
 * not a module's. Each name has a content hash. All are packed into one file, which is read whole at start, so an upgrade cannot
 * delete a script that a running server has yet to load.
 */
async function buildScripts(name, entry) {
  const { outputFiles } = await build({
    ...common,
    // Listing a module as an entry point gives it its own script, even though it is imported statically.
    entryPoints: {
      start: entry,
      settings: "src/core/config/settings.ts",
      atomic: "src/runtime/atomic-write.ts",
      width: "string-width",
      entities: "entities/decode",
    },
    outdir: "dist",
    entryNames: "[name]-[hash]",
    write: false,
    splitting: true,
    format: "esm",
    define: { "import.meta.url": "__url" },
  });
  // esbuild escapes what is not ASCII in strings, but not in regular expressions.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const scripts = new Map();
  for (const { path, text } of outputFiles) {
    const { code } = await transform(withPlainExports(text), {
      format: "cjs",
      minify: true,
      target: "node20",
      supported: { "dynamic-import": false },
    });
    const script = `(function(module,require,__url,__filename){"use strict";${code.replace(/[\u0080-\uffff]/g, escaped)}\n})`;
    scripts.set(`./${basename(path)}`, script);
  }
  const index = JSON.stringify([...scripts].map(([script, { length }]) => [script, length]));
  writeFileSync(join(root, "dist", `${name}.scripts`), [index, "\n", ...scripts.values()].join(""));
}

/**
 * Rewrites a chunk's exports as one object of getters. esbuild's own CommonJS output is slower: it wraps each export in two
 * getters, and defines them one at a time.
 */
function withPlainExports(text) {
  return text.replace(/\bexport\s*\{([\w$,\s]+)\};(?=\s*(?:\/\*!|$))/, (_, list) => {
    const pairs = list.split(",").map((item) => item.trim().split(" as "));
    const getters = pairs.map(([local, name = local]) => `get ${name}(){return ${local}}`);
    return `module.exports={__esModule:true,${getters}};`;
  });
}
