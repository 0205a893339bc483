/** The tag around all text that Lerim injects, so that the text can be recognised and dropped when the transcript is captured. */
export const CONTEXT_TAG = "lerim-context";
