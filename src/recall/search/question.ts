import { DEFAULT_EMBEDDING_MODEL } from "../../core/config/config.js";
import { now } from "../../core/time.js";
import type { Embedder } from "../../models/embedder.js";
import { vectorModel } from "../../store/search/indexes.js";
import type { Store } from "../../store/store.js";
import { impliedPeriod, type Period } from "./period.js";
import { type Term, termsOf } from "./terms.js";

/** A parsed query, shared by the search of records and of excerpts. */
export interface Question {
  terms: Term[];
  askedAt: string;
  period: Period | undefined;
  /** Absent in a keyword-only search. `floor` is the base minimum cosine of a relevant text. */
  meaning?: { vector: Float32Array; floor: number };
}

export interface Asking {
  embedder?: Embedder;
  floor?: number;
  askedAt?: string;
}

const USUAL_FLOOR = 0.3;

export async function readQuestion(store: Store, query: string, asking: Asking = {}): Promise<Question> {
  const { embedder, floor = USUAL_FLOOR, askedAt = now() } = asking;
  const question = { terms: termsOf(query), askedAt, period: impliedPeriod(query, askedAt) };
  const usable =
    embedder && question.terms.length > 0 && canRead(embedder, query) && (await vectorModel(store)) === embedder.model;
  const [vector] = usable ? await embedder.embed([query]) : [];
  return vector ? { ...question, meaning: { vector, floor } } : question;
}

/**
 * Whether the embedder can handle the query's script. The default model is English only, and gives any two texts in another
 * script similar vectors.
 */
function canRead({ model }: Embedder, query: string): boolean {
  const count = (letters: RegExp): number => query.match(letters)?.length ?? 0;
  return !model.endsWith(DEFAULT_EMBEDDING_MODEL) || count(/[a-z]/gi) >= 0.7 * count(/\p{L}/gu);
}
