/** The tag around the learn prompt. Some clients store a slash command's text as user input, and the tag lets capture drop it. */
export const LEARN_TAG = "lerim-learn";

export const LEARN_DESCRIPTION = "Read this project's past conversations, and keep their rules, decisions and traps in Lerim";

/**
 * What `/lerim-learn` and the MCP prompt tell an agent. Each page has its own instructions. `aside` adds a client-specific line.
 */
export function learnPrompt(aside = ""): string {
  return `<${LEARN_TAG}>
Read this project's history for Lerim, page by page. If the user names another project or scope, read that one.

1. Call the MCP tool lerim_learn_next. When its "page" is null, go to step 5.
2. With the first page, before anything else, tell the user that the reading will take about "tokens_left" tokens, and that they can stop it and go on later.
3. Do as the page's "instructions" say, and send your changes, even if there are none, with lerim_learn_submit. If some are refused and you can put them right, send those once more.
4. Go back to step 1 without asking. Read every page yourself, and open no files. If a page was cut short, ask for it again with "max_chars": 5000.
5. Say in a few lines what was learnt, that "lerim learn undo" takes it back, and that other work belongs in a new conversation, since Lerim learns nothing more from this one.

Without those tools, use the shell: "lerim learn next", and "lerim learn submit PAGE -" with the JSON on standard input.${aside && `\n${aside}`}
</${LEARN_TAG}>`;
}
