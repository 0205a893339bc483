// Checks that reading, redacting and extracting a pathological line take linear time: ten times the text, ten times as long.

import { loadConfig } from "../src/core/config/config.js";
import { findProfile } from "../src/core/config/find-profile.js";
import { underProfile } from "../src/core/redaction/personal.js";
import { sanitise } from "../src/core/redaction/sanitise.js";
import type { Session } from "../src/core/session.js";
import { markdownText, printable } from "../src/core/text.js";
import { storedTurns } from "../src/ingest/capture/capture.js";
import { episodeOf } from "../src/learn/episode-text.js";
import { extractLocally } from "../src/learn/local/index.js";
import { htmlText } from "../src/sources/traces/html.js";
import { readTraceText } from "../src/sources/traces/read.js";
import { passagesOf } from "../src/text/passages.js";

const UNITS = [
  ...[
    " ",
    "\n",
    "\t \n",
    "a",
    "A1b",
    "0",
    "1 ",
    ".",
    "-",
    "_",
    "\\",
    '"',
    "`",
    "```\n",
    "*",
    "<",
    "<a>",
    "<a ",
    "[",
    "(",
    "a/",
    "a.",
    "a@",
    "日",
  ],
  ...[
    "\x1b[",
    "://a:",
    "eyJ-",
    "sk-",
    "key=",
    "token: ",
    "password is ",
    "Cookie: a=",
    " -p",
    "-----BEGIN PRIVATE KEY-----",
    "Bearer ",
    "pw Ab1x9Kq2 ",
    "key a1b2c3d4e5f6a7b8 ",
    "密码是a1",
    "a=b1:",
    "pw,a\n",
    "|pw|a|\n|-|-|\n",
    "mysql ",
    "echo a|",
    "PIN ",
    "Aa1!",
  ],
  ...[
    "<private>",
    "</private>",
    "<private ",
    "<lerim-context",
    "<system-reminder>",
    "<user_query>",
    "never ",
    "Never do it. ",
    "user: a\n",
    "> ",
  ],
];
const profile = findProfile("support", loadConfig({ home: "/nowhere", cwd: "/", platform: "linux", vars: {} }));
const at = "2026-03-02T10:00:00Z";
const lines = (...values: object[]): string => values.map((value) => JSON.stringify(value)).join("\n");
const sessionOf = (text: string): Session => ({
  id: "s",
  cwd: null,
  startedAt: at,
  turns: [{ speaker: "user", actor: "user", text, at }],
});

const STAGES: Record<string, (text: string) => unknown> = {
  claude: (content) =>
    readTraceText(lines({ type: "user", uuid: "u", parentUuid: null, sessionId: "s", message: { role: "user", content } })),
  codex: (message) =>
    readTraceText(
      lines({ type: "session_meta", payload: { id: "s" } }, { type: "event_msg", payload: { type: "user_message", message } }),
    ),
  text: (text) => [readTraceText(text), htmlText(text)],
  redact: (text) => underProfile(profile, () => sanitise(sessionOf(text))),
  show: (text) => [passagesOf(text), printable(text), markdownText(text)],
  extract(text) {
    const turns = storedTurns(sessionOf(text)).map((turn) => ({ ...turn, turn: 1 }));
    const header = {
      key: 1,
      session_id: "s",
      agent: "a",
      scope_id: "s",
      profile: "coding",
      cwd: null,
      started_at: at,
      captured_at: at,
    };
    const session = { ...header, user_id: null, content_hash: "", extracted_hash: null, model_turn: 0, turns };
    return [extractLocally(session, profile), episodeOf(session)];
  },
};

function milliseconds(stage: (text: string) => unknown, text: string): number {
  const before = process.cpuUsage();
  try {
    stage(text);
  } catch (error) {
    if ((error as Error).name !== "LerimError") console.log(`  crashed: ${(error as Error).stack?.slice(0, 300)}`);
  }
  return process.cpuUsage(before).user / 1000;
}

export function measureHostileLines(longest: number): void {
  let [worst, slowest] = [0, 0];
  for (const unit of UNITS) {
    for (const [name, stage] of Object.entries(STAGES)) {
      const [short = 0, long = 0] = [longest / 10, longest].map((size) =>
        milliseconds(stage, `x ${unit.repeat(size / unit.length)} x`),
      );
      // A time under 20 ms is mostly noise, so the divisor is at least 20.
      const ratio = long / Math.max(short, 20);
      [worst, slowest] = [Math.max(worst, ratio), Math.max(slowest, long)];
      if (ratio > 20 || long > longest / 1000)
        console.log(`${name} of ${JSON.stringify(unit)}: ${Math.round(short)} ms, then ${Math.round(long)} ms`);
    }
  }
  console.log(
    `${UNITS.length} lines, ${Object.keys(STAGES).length} stages. Worst ratio ${worst.toFixed(1)}; slowest ${Math.round(slowest)} ms.`,
  );
  console.log(`Peak memory ${Math.round(process.resourceUsage().maxRSS / 1024)} MB.`);
}
