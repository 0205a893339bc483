import { LIMITS } from "../core/limits.js";
import type { StoredEvidence } from "../core/record.js";
import type { StoredSession, StoredTurn } from "../core/session.js";
import { oneLine, shorten } from "../core/text.js";
import { passagesOf } from "../text/passages.js";
import { evidenceOf } from "./evidence.js";

/** What a session was for and how it ended, in its own words. */
export interface Episode {
  title: string;
  body: string;
  user_intent: string;
  what_happened: string;
  evidence: StoredEvidence[];
}

export function episodeOf(session: StoredSession): Episode | undefined {
  const prose = session.turns.filter(({ state, speaker, metadata }) => {
    return state === "live" && (speaker === "user" || speaker === "assistant") && !metadata?.subagent && !metadata?.observer;
  });
  const request = prose.find(({ speaker }) => speaker === "user") ?? prose[0];
  if (!request) return undefined;
  const reply = prose.findLast(({ speaker }) => speaker === "assistant");
  const user_intent = shorten(oneLine(opening(request)), 300);
  const what_happened = reply ? shorten(oneLine(opening(reply)), 600) : "The agent did not reply.";
  return {
    title: shorten(user_intent, LIMITS.titleCharacters),
    body: `Asked: ${user_intent}\nEnded: ${what_happened}`,
    user_intent,
    what_happened,
    evidence: [evidenceOf(session, request, shorten(opening(request), 200).replace(/…$/, ""))],
  };
}

function opening({ text }: StoredTurn): string {
  const [first] = passagesOf(text.slice(0, 2 * LIMITS.excerptCharacters));
  return text.slice(0, first?.length).trim();
}
