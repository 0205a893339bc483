import { readFile } from "node:fs/promises";
import type { Handler } from "hono";

/** The dashboard's files, which hold no data and so need no token. */
export const PAGES: Record<string, [file: string, type: string]> = {
  "/": ["index.html", "text/html; charset=utf-8"],
  "/main.js": ["main.js", "text/javascript; charset=utf-8"],
  "/main.css": ["main.css", "text/css; charset=utf-8"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
};

/** Serves one of the dashboard's files, which the build puts in `dashboard/` beside the bundle. */
export function pageHandler([file, type]: [file: string, type: string]): Handler {
  return async (c) =>
    c.body(await readFile(new URL(`dashboard/${file}`, import.meta.url), "utf8"), 200, { "Content-Type": type });
}
