import { partitionsInView } from "../../store/customers.js";
import type { Indexed, Store } from "../../store/store.js";
import { words } from "../../text/words.js";

const MOST_WORDS = 32;

/** Search as you type: the newest entries with every word of `text`, the last as a prefix. Undefined for a blank text. */
export async function searchAsYouType(
  store: Store,
  index: Indexed,
  text: string | undefined,
  scopes: string[] | undefined,
  limit: number,
): Promise<number[] | undefined> {
  if (!text?.trim()) return undefined;
  const terms = words(text.toLowerCase()).slice(0, MOST_WORDS);
  return store.keywords.holding(index, {
    terms,
    unfinished: !/\s$/.test(text),
    scopes: await partitionsInView(store, index, scopes),
    limit,
  });
}
