// esbuild plugins that take work out of the program's start.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

export const zodInEnglish = {
  name: "zod in English only",
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: 'export { default as en } from "./en.js";' })),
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
