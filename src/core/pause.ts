/** The explanation of pausing that every interface shows. */
export const PAUSE_MEANS =
  "Hooks add nothing to conversations, and what you say to this machine's agents meanwhile is never captured. " +
  "Traces that are submitted or imported are still stored, the MCP tools still answer, and guards hold.";
