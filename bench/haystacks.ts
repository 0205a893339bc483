import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { Session, Turn } from "../src/core/session.js";

/** Sessions to search, and questions about them. Session ids are just positions, so that an id cannot reveal the answer. */
export interface Haystack {
  split: string;
  sessions: Session[];
  questions: GoldQuestion[];
}

export interface GoldQuestion {
  text: string;
  askedAt: string;
  /** False where the benchmark means the question to have no answer. */
  answerable: boolean;
  sessions: string[];
  /** The turns that hold the answer, each as `SESSION:TURN`. */
  turns: string[];
}

interface LongMemEvalQuestion {
  question_id: string;
  question: string;
  question_date: string;
  split: string;
  answer_session_ids: string[];
  answer_turns: [string, number][];
  haystack_session_ids: string[];
  haystack_dates: string[];
}

interface LocomoSample {
  conversation: Record<string, string | { speaker: string; text: string; blip_caption?: string }[]>;
  qa: { question: string; evidence: string[] }[];
}

export function* longMemEval(folder: string): Generator<Haystack> {
  const files = readdirSync(folder).filter((name) => name.startsWith("sessions-"));
  const all = files.flatMap((name) =>
    rows<{ id: string; turns: { role: "user" | "assistant"; content: string }[] }>(folder, name),
  );
  const turnsById = new Map(all.map(({ id, turns }) => [id, turns]));
  const timeOf = (text = ""): string => new Date(`${text.replace(/\(\w+\)/, "")} UTC`).toISOString();
  for (const question of rows<LongMemEvalQuestion>(folder, "questions.jsonl.gz")) {
    const ids = [...new Set(question.haystack_session_ids)];
    const sessions = ids.map((id, position) => {
      const at = timeOf(question.haystack_dates[question.haystack_session_ids.indexOf(id)]);
      const turns = (turnsById.get(id) ?? []).map(({ role, content }) => ({ speaker: role, actor: role, text: content, at }));
      return sessionOf(position, turns);
    });
    const gold = {
      text: question.question,
      askedAt: timeOf(question.question_date),
      answerable: !question.question_id.endsWith("_abs"),
      sessions: question.answer_session_ids.map((id) => String(ids.indexOf(id))),
      turns: question.answer_turns.map(([id, turn]) => `${ids.indexOf(id)}:${turn + 1}`),
    };
    yield { split: question.split, sessions, questions: [gold] };
  }
}

export function* locomo(folder: string): Generator<Haystack> {
  const samples: LocomoSample[] = JSON.parse(gunzipSync(readFileSync(join(folder, "locomo10.json.gz"))).toString());
  for (const [position, { conversation, qa }] of samples.entries()) {
    const sessions = Object.entries(conversation).flatMap(([key, said]) => {
      if (typeof said === "string") return [];
      const [clock, day] = String(conversation[`${key}_date_time`]).split(" on ");
      const at = new Date(`${day} ${clock} UTC`).toISOString();
      const turns = said.map(({ speaker, text, blip_caption = "" }): Turn => {
        return { speaker: "user", actor: speaker, text: `${speaker}: ${text} ${blip_caption}`, at };
      });
      return sessionOf(Number(key.slice("session_".length)), turns);
    });
    const known = new Set(sessions.flatMap(({ id, turns }) => turns.map((_, at) => `${id}:${at + 1}`)));
    const askedAt = String(
      sessions
        .map(({ startedAt }) => startedAt)
        .sort()
        .at(-1),
    );
    const questions = qa.flatMap(({ question, evidence }) => {
      const cited = Array.from(
        evidence.join(" ").matchAll(/D:?(\d+):(\d+)/g),
        ([, session, turn]) => `${Number(session)}:${Number(turn)}`,
      );
      const turns = cited.filter((turn) => known.has(turn));
      const gold = { text: question, askedAt, answerable: true, sessions: turns.map((turn) => turn.replace(/:.*/, "")), turns };
      return turns.length > 0 ? gold : [];
    });
    yield { split: position % 2 === 0 ? "dev" : "test", sessions, questions };
  }
}

function sessionOf(position: number, turns: Turn[]): Session {
  return { id: String(position), cwd: null, startedAt: turns[0]?.at ?? null, turns };
}

function rows<Row>(folder: string, name: string): Row[] {
  const lines = gunzipSync(readFileSync(join(folder, name)))
    .toString()
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}
