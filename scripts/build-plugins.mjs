// esbuild plugins that shorten the program's start-up.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

export const zodInEnglish = {
  name: "zod in English only",
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: 'export { default as en } from "./en.js";' })),
};

/**
 * Runs each `*.precomputed.ts` file at build time, and bundles only the values of its exports. The values must be JSON, and must
 * not depend on the machine.
 */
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
