// Bundles the program into dist/. With --types it also writes the library's type declarations.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { build } from "esbuild";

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
  // Native code cannot be bundled. Zod is, and is a dependency only for the library's types.
  external: Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => name !== "zod"),
  logLevel: "warning",
};
await Promise.all([
  build({ ...common, entryPoints: { cli: "src/cli/start.ts", mcp: "src/mcp/main.ts" }, outdir: "dist", format: "esm" }),
  // The program is one script, since V8 can cache a script's compiled code. A module in it runs only when it is imported.
  build({
    ...common,
    entryPoints: { program: "src/cli/main.ts", hook: "src/cli/hook.ts" },
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
    write: false,
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__url" },
    banner: { js: '(function(require,__url,__filename){"use strict";' },
    footer: { js: "})" },
  }).then(({ outputFiles }) => {
    // esbuild escapes what is not ASCII in strings, but not in regular expressions.
    const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
    for (const { path, text } of outputFiles) writeFileSync(path, text.replace(/[\u0080-\uffff]/g, escaped));
  }),
  build({
    ...common,
    entryPoints: { index: "src/index.ts", "reader-thread": "src/ingest/reader-thread.ts" },
    outdir: "dist",
    splitting: true,
    format: "esm",
    // Some bundled packages are CommonJS, and expect these two.
    define: { __filename: "import.meta.filename" },
    banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
  }),
  build({ ...common, entryPoints: ["src/client.ts"], outdir: "dist", format: "esm", platform: "neutral", minify: false }),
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
}
