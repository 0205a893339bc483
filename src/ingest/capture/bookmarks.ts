import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../core/config/config.js";
import { digest } from "../../core/hash.js";
import type { Findings } from "../../core/redaction/sanitise.js";
import { VERSION } from "../../core/version.js";
import { writePrivate } from "../../runtime/private-files.js";
import { attempt, findFiles, statOf } from "../../sources/files.js";
import { type Bookmark, type Bookmarks, crc32 } from "../../sources/growing-log.js";
import { READER_VERSION } from "../../sources/source.js";
import { traitsOf } from "../../store/traits.js";
import { filled, type KeptText, withGaps } from "./bookmark-texts.js";
import type { Found } from "./discover.js";

/** A shorter transcript is read again as quickly. */
export const WORTH_A_BOOKMARK = 1_000_000;
/** Parsing this many bytes again takes less time than writing a new bookmark. */
const STEP_BYTES = 500_000;
const KEPT_MILLISECONDS = 7 * 86_400_000;

type KeptBookmark = Omit<Bookmark, "texts"> & { texts: KeptText[] };

/** Where the last reading of a session's files stopped. */
export interface SessionBookmarks extends Bookmarks, Findings {
  file: string;
}

export function bookmarksFolder(dataDir: string): string {
  return join(dataDir, "cache", "bookmarks");
}

/** Undefined for a session that is to have none. What is damaged, or was made under other rules, counts as absent. */
export function openBookmarks({ connected, ref, grown }: Found, config: Config): SessionBookmarks | undefined {
  // What is forgotten in a shared database could not be swept from every machine's home.
  if (!grown || !traitsOf(config).isLocal || (statOf(ref.path)?.size ?? 0) < WORTH_A_BOOKMARK) return undefined;
  const file = join(bookmarksFolder(config.dataDir), digest(connected.source.id, ref.id));
  const findings: Findings = { harmless: new Set(), secrets: new Set() };
  const bookmarks: SessionBookmarks = { file, earlier: new Map(), later: new Map(), step: STEP_BYTES, ...findings };
  const [seal, body = ""] = attempt(file, [], () => readFileSync(file, "utf8").split("\n")) ?? [];
  const saved: [string, KeptBookmark][] = seal === sealOf(body, config) ? JSON.parse(body) : [];
  for (const [path, kept] of saved) {
    const texts = attempt(path, [], () => kept.texts.map((text) => filled(text, path)));
    if (!texts) continue;
    bookmarks.earlier.set(path, { ...kept, texts });
    for (const text of kept.texts) if (typeof text === "string") bookmarks.harmless.add(text);
  }
  return bookmarks;
}

/** Bookmarks only save time, so a failure to keep them fails nothing. */
export function saveBookmarks(bookmarks: SessionBookmarks, config: Config): void {
  const { file, earlier, later } = bookmarks;
  if ([...later].every(([path, bookmark]) => bookmark === earlier.get(path))) return;
  attempt(file, [], () => {
    const kept = [...later].flatMap(([path, bookmark]) => {
      const texts = withGaps(bookmark, path, bookmarks);
      return texts ? [[path, { ...bookmark, texts }]] : [];
    });
    const body = JSON.stringify(kept);
    if (kept.length > 0) writePrivate(file, `${sealOf(body, config)}\n${body}`);
  });
}

/** Deletes the bookmarks of sessions that have gone quiet. */
export function pruneBookmarks(dataDir: string): void {
  for (const { path, modified } of findFiles([bookmarksFolder(dataDir)], { wanted: () => true, warnings: [] }))
    if (Date.now() - modified > KEPT_MILLISECONDS) attempt(path, [], () => rmSync(path));
}

function sealOf(body: string, { settings }: Config): string {
  return digest(VERSION, String(READER_VERSION), String(crc32(body)), ...settings.redaction.patterns);
}
