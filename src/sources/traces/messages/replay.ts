import type { Turn } from "../../../core/session.js";

/** Gathers the turns of a conversation whose history is replayed, each once. */
export class History {
  readonly turns: Turn[] = [];
  private readonly counts = new Map<string, number>();

  /** Adds what a replay has beyond what is held. Words said twice within the replay count twice. */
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
