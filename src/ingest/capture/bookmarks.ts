import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../core/config/config.js";
import { digest } from "../../core/hash.js";
import type { Findings } from "../../core/redaction/sanitise.js";
import { VERSION } from "../../core/version.js";
import { writePrivate } from "../../runtime/private-files.js";
import { attempt, findFiles, statOf } from "../../sources/files.js";
import { type Bookmark, type Bookmarks, crc32 } from "../../sources/growing-log.js";
import { PARSER_VERSION } from "../../sources/source.js";
import { traitsOf } from "../../store/traits.js";
import { type KeptText, restoreText, withSecretsAsRanges } from "./bookmark-texts.js";
import type { Found } from "./discover.js";

/** In bytes. A smaller transcript is parsed from the start as quickly as it is resumed from a bookmark. */
export const WORTH_A_BOOKMARK = 1_000_000;
/** Parsing this many bytes again takes less time than writing a new bookmark. */
const STEP_BYTES = 500_000;
const KEPT_MILLISECONDS = 7 * 86_400_000;

type KeptBookmark = Omit<Bookmark, "texts"> & { texts: KeptText[] };

/** For each of a session's files, where parsing last stopped and the parser's state there. They are saved in `file`. */
export interface SessionBookmarks extends Bookmarks, Findings {
  file: string;
}

export function bookmarksFolder(dataDir: string): string {
  return join(dataDir, "cache", "bookmarks");
}

/**
 * Loads a session's bookmarks; undefined if it should have none. A file that is damaged, or was written by another version or
 * under other redaction patterns, is ignored.
 */
export function openBookmarks({ connected, ref, grown }: Found, config: Config): SessionBookmarks | undefined {
  // With a shared database there are none, since a forget could not delete the bookmarks on other machines.
  if (!grown || !traitsOf(config).isLocal || (statOf(ref.path)?.size ?? 0) < WORTH_A_BOOKMARK) return undefined;
  const file = join(bookmarksFolder(config.dataDir), digest(connected.source.id, ref.id));
  const findings: Findings = { harmless: new Set(), secrets: new Set() };
  const bookmarks: SessionBookmarks = { file, earlier: new Map(), later: new Map(), step: STEP_BYTES, ...findings };
  const [checksum, body = ""] = attempt(file, [], () => readFileSync(file, "utf8").split("\n")) ?? [];
  const saved: [string, KeptBookmark][] = checksum === checksumOf(body, config) ? JSON.parse(body) : [];
  for (const [path, kept] of saved) {
    const texts = attempt(path, [], () => kept.texts.map((text) => restoreText(text, path)));
    if (!texts) continue;
    bookmarks.earlier.set(path, { ...kept, texts });
    for (const text of kept.texts) if (typeof text === "string") bookmarks.harmless.add(text);
  }
  return bookmarks;
}

/** Bookmarks are only a cache, so a failure to write them is ignored. */
export function saveBookmarks(bookmarks: SessionBookmarks, config: Config): void {
  const { file, earlier, later } = bookmarks;
  if ([...later].every(([path, bookmark]) => bookmark === earlier.get(path))) return;
  attempt(file, [], () => {
    const kept = [...later].flatMap(([path, bookmark]) => {
      const texts = withSecretsAsRanges(bookmark, path, bookmarks);
      return texts ? [[path, { ...bookmark, texts }]] : [];
    });
    const body = JSON.stringify(kept);
    if (kept.length > 0) writePrivate(file, `${checksumOf(body, config)}\n${body}`);
  });
}

/** Deletes the bookmark files that have not been written for a week. */
export function pruneBookmarks(dataDir: string): void {
  for (const { path, modified } of findFiles([bookmarksFolder(dataDir)], { wanted: () => true, warnings: [] }))
    if (Date.now() - modified > KEPT_MILLISECONDS) attempt(path, [], () => rmSync(path));
}

function checksumOf(body: string, { settings }: Config): string {
  return digest(VERSION, String(PARSER_VERSION), String(crc32(body)), ...settings.redaction.patterns);
}
