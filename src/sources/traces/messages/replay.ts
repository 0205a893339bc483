import type { Turn } from "../../../core/session.js";

/** Collects a conversation's turns without duplicates, from requests that each replay its history. */
export class History {
  readonly turns: Turn[] = [];
  private readonly counts = new Map<string, number>();

  /** Adds the turns that are not held yet. A text that occurs twice in `turns` is kept twice. */
  replay(turns: Turn[]): void {
    const replayed = new Map<string, number>();
    for (const turn of turns) if (count(replayed, turn) > (this.counts.get(keyOf(turn)) ?? 0)) this.add(turn);
  }

  add(turn: Turn): void {
    count(this.counts, turn);
    this.turns.push(turn);
  }
}

function count(counts: Map<string, number>, turn: Turn): number {
  const key = keyOf(turn);
  const total = (counts.get(key) ?? 0) + 1;
  counts.set(key, total);
  return total;
}

function keyOf({ speaker, text }: Turn): string {
  return `${speaker} ${text}`;
}
