import { asText, type JsonObject } from "../../core/json.js";
import { textOf } from "../conversation.js";

/**
 * Tracks input that was typed while the agent worked. Input that waits for the turn's end (`dequeue`) reappears as an ordinary
 * prompt. Input delivered in mid-turn (`remove`) becomes an attachment, but many versions do not write that, and then the queue
 * operations are the only record of it.
 */
export class InputQueue {
  private waiting: { text: string; written: boolean }[] = [];
  private delivered: string[] = [];
  private dequeued = 0;

  /** Applies a queue operation. Returns the text that it delivered to the agent, unless an attachment has already recorded it. */
  apply({ operation, content }: JsonObject): string | undefined {
    if (operation === "enqueue") this.waiting.push({ text: textOf(content), written: false });
    else if (operation === "dequeue") this.dequeued += 1;
    else if (operation === "popAll") this.waiting = [];
    else if (operation === "remove") {
      const input = this.take(asText(content));
      if (!input || input.written) return undefined;
      this.delivered.push(input.text);
      return input.text;
    }
    return undefined;
  }

  /** Call for each ordinary prompt. Dequeued input arrives as one, and is then taken off the queue. */
  prompted(text: string): void {
    for (; this.dequeued > 0; this.dequeued -= 1) this.take(text);
    this.delivered = [];
  }

  /** Whether an attachment's text is new, that is, not already returned by `apply`. */
  isNew(text: string): boolean {
    const index = this.delivered.indexOf(text);
    if (index >= 0) this.delivered.splice(index, 1);
    else {
      const input = this.waiting.find((input) => input.text === text && !input.written);
      if (input) input.written = true;
    }
    return index < 0;
  }

  private take(text: string | undefined) {
    const index = this.waiting.findIndex((input) => input.text === text);
    return this.waiting.splice(Math.max(index, 0), 1)[0];
  }
}
