import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder, writeFile } from "../../test/support/scratch.js";
import { withoutShim } from "./windows-shim.js";

it.each([
  [
    'IF EXIST "%dp0%\\node.exe" (\r\n)\r\ntitle %COMSPEC% & "%_prog%"  "%dp0%\\node_modules\\a\\bin\\tool.js" %*',
    "node_modules/a/bin/tool.js",
  ],
  ['"%dp0%\\node_modules\\a\\bin\\tool.exe"   %*', "node_modules/a/bin/tool.exe"],
  ['@IF EXIST "%~dp0\\node.exe" (\r\n  "%~dp0\\node.exe"  "%~dp0\\..\\store\\tool.js" %*\r\n)', "../store/tool.js"],
])("runs the target of a shim, with Node if it is a script (%#)", (shim, relative) => {
  const [empty, folder] = [scratchFolder(), scratchFolder("npm folder ")];
  writeFile(join(folder, "tool.cmd"), `@ECHO off\r\n${shim}\r\n`);
  const runner = relative.endsWith(".js") ? [process.execPath] : [];
  expect(withoutShim("tool", { Path: `${empty};"${folder}"` })).toEqual([...runner, join(folder, relative)]);
});

it("prefers a real program, and leaves an unknown name to fail as usual", () => {
  const folder = scratchFolder();
  writeFile(join(folder, "tool.cmd"), '"%dp0%\\tool.js" %*');
  const program = writeFile(join(folder, "tool.exe"), "");
  expect([withoutShim("tool", { PATH: folder }), withoutShim("other", { PATH: folder })]).toEqual([[program], ["other"]]);
});
