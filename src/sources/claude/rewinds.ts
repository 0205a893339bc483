interface Entry {
  /** The position of the entry's first turn. */
  turn: number;
  order: number;
}

/**
 * Finds the turns that a rewind abandoned. The line tree also branches at parallel tool calls and restarts at compaction, so only
 * one pattern counts: a second prompt with the same parent as an earlier one, whose branch is never continued.
 */
export class Rewinds {
  private readonly entries = new Map<unknown, Entry>();
  private readonly prompts = new Map<unknown, Entry>();
  private spans: { from: Entry; to: Entry }[] = [];

  has(uuid: unknown): boolean {
    return this.entries.has(uuid);
  }

  add(uuid: string, parent: unknown, turn: number, isPrompt: boolean): void {
    const entry = { turn, order: this.entries.size };
    this.entries.set(uuid, entry);
    if (!isPrompt || typeof parent !== "string") return;
    const resumed = this.entries.get(parent)?.order ?? -1;
    this.spans = this.spans.filter(({ from, to }) => resumed < from.order || resumed >= to.order);
    const sibling = this.prompts.get(parent);
    if (sibling) this.spans.push({ from: sibling, to: entry });
    this.prompts.set(parent, entry);
  }

  /** Ranges of turn positions, each up to but not including its end. */
  abandoned(): [number, number][] {
    return this.spans.map(({ from, to }) => [from.turn, to.turn]);
  }
}
