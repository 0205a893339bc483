/** The tag around everything that Lerim injects, by which it is known again in a transcript. */
export const CONTEXT_TAG = "lerim-context";
