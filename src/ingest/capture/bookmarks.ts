import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../core/config/config.js";
import { digest } from "../../core/hash.js";
import { VERSION } from "../../core/version.js";
import { writePrivate } from "../../runtime/private-files.js";
import { attempt, findFiles, statOf } from "../../sources/files.js";
import { type Bookmark, type Bookmarks, crc32 } from "../../sources/growing-log.js";
import { READER_VERSION } from "../../sources/source.js";
import { traitsOf } from "../../store/traits.js";
import { filled, type Gapped, type KeptText, withGaps } from "./bookmark-texts.js";
import type { Found } from "./discover.js";

/** A shorter transcript is read again as quickly. */
export const WORTH_A_BOOKMARK = 1_000_000;
const KEPT_MILLISECONDS = 7 * 86_400_000;

type KeptBookmark = Omit<Bookmark, "texts"> & { texts: KeptText[] };

/** Where the last reading of a session's files stopped. */
export interface SessionBookmarks extends Bookmarks {
  file: string;
  /** The texts that were found to hold nothing to redact. */
  harmless: Set<string>;
  /** For each file, the kept form of its other texts. */
  gapped: Map<string, Map<string, Gapped>>;
}

export function bookmarksFolder(dataDir: string): string {
  return join(dataDir, "cache", "bookmarks");
}

/** Undefined for a session that is to have none. What is damaged, or was made under other rules, counts as absent. */
export function openBookmarks({ feed, ref, grown }: Found, config: Config): SessionBookmarks | undefined {
  // What is forgotten in a shared database could not be swept from every machine's home.
  if (!grown || !traitsOf(config).isLocal || (statOf(ref.path)?.size ?? 0) < WORTH_A_BOOKMARK) return undefined;
  const file = join(bookmarksFolder(config.dataDir), digest(feed.source.id, ref.id));
  const bookmarks: SessionBookmarks = { file, earlier: new Map(), later: new Map(), harmless: new Set(), gapped: new Map() };
  const [seal, body = ""] = attempt(file, [], () => readFileSync(file, "utf8").split("\n")) ?? [];
  const saved: [string, KeptBookmark][] = seal === sealOf(body, config) ? JSON.parse(body) : [];
  for (const [path, kept] of saved) {
    const texts = attempt(path, [], () => kept.texts.map((text) => filled(text, path)));
    if (!texts) continue;
    bookmarks.earlier.set(path, { ...kept, texts });
    const gapped = new Map<string, Gapped>();
    kept.texts.forEach(
      (text, at) => void (typeof text === "string" ? bookmarks.harmless.add(text) : gapped.set(texts[at] as string, text)),
    );
    bookmarks.gapped.set(path, gapped);
  }
  return bookmarks;
}

/** Bookmarks only save time, so a failure to keep them fails nothing. */
export function saveBookmarks({ file, earlier, later, harmless, gapped }: SessionBookmarks, config: Config): void {
  attempt(file, [], () => {
    const kept = [...later].flatMap(([path, bookmark]) => {
      // The gaps of a file that was rewritten lie elsewhere now.
      const gaps = earlier.has(path) ? gapped.get(path) : undefined;
      const texts = withGaps(bookmark, path, (text) => (harmless.has(text) ? text : gaps?.get(text)));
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
