import { DEFAULT_PROFILE } from "../../../core/config/profile.js";
import type { SessionCache } from "../history.js";
import { documentLines } from "./documents.js";
import { instructionsFor } from "./instructions.js";
import { knownLine, recordsFor } from "./known.js";
import { bytesOf, digestText, type Page } from "./pages.js";
import { type Recurring, recurringLines } from "./recurring.js";

const RECURRING_SHARE = 0.07;
const DOCUMENTS_SHARE = 0.14;

export interface PageText {
  instructions: string;
  text: string;
}

/** A page as a reader gets it: the relevant records and documents, the digest, and what recurs in other sessions. */
export async function pageText(history: SessionCache, page: Page, recurring: Recurring): Promise<PageText> {
  const digest = `# History\n${await digestText(history, page)}`;
  const records = await recordsFor(history, page.spans, digest);
  const again = section(
    "# Recurring across sessions",
    await recurringLines(history, page.spans, recurring, records),
    page.size * RECURRING_SHARE,
  );
  const roomForDocuments = page.size * DOCUMENTS_SHARE;
  const documents = section("# Documents", await documentLines(history, page.spans, digest, roomForDocuments), roomForDocuments);
  const room = page.size - bytesOf(digest + again + documents) - (documents ? 12 : 8);
  const allFit = bytesOf(records.map((record) => knownLine(record, true)).join("\n")) < room - 20;
  const known = section(
    "# Records",
    records.map((record) => knownLine(record, allFit)),
    room,
  );
  const first = await history.session(page.spans[0]?.session_key ?? 0);
  return {
    instructions: instructionsFor(history.profileOf(first ?? { profile: DEFAULT_PROFILE })),
    text: [known, documents, digest, again].filter(Boolean).join("\n\n"),
  };
}

/** A heading and as many of the lines as fit in `bytes`, or nothing. */
function section(heading: string, lines: string[], bytes: number): string {
  let room = bytes - heading.length;
  const kept = lines.filter((line) => {
    const cost = bytesOf(`${line}\n`);
    if (cost > room) return false;
    room -= cost;
    return true;
  });
  return kept.length > 0 ? [heading, ...kept].join("\n") : "";
}
