import type { Session, Turn } from "../../core/session.js";
import type { TraceContext } from "./reader.js";

/** A conversation as a shape parses it. Missing session fields are filled in afterwards. */
export interface Conversation extends Partial<Session> {
  turns: Turn[];
}

/** One way of writing conversations as JSON. Its values are a file's lines, the items of its array, or its one object. */
export interface JsonShape {
  id: string;
  recognises(firstValues: unknown[]): boolean;
  read(values: Iterable<unknown>, reader: TraceContext): Iterable<Conversation>;
}

/** One way of writing conversations as text. */
export interface TextShape {
  id: string;
  /** Returns no conversations if the text is not in this shape. */
  read(lines: string[], reader: TraceContext): Conversation[];
}
