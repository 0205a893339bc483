import type * as z from "zod";

export interface Question<Answer> {
  system: string;
  prompt: string;
  schema: z.ZodType<Answer>;
  /** Called for every answered request, even if the answer is unusable, since it was paid for. */
  onUsage?: (usage: Usage) => Promise<void>;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
}

/** A token is about four characters of English, or one character of Chinese or Japanese. */
export function estimateTokens(text: string): number {
  return Math.ceil((text.length + 1.5 * (Buffer.byteLength(text) - text.length)) / 4);
}
