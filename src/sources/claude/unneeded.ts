const HEAD_BYTES = 700;
const EDGE_BYTES = 200;
const OPEN_BRACE = 123;
const NEEDED_TYPE = /^(?:user|assistant|system|attachment|queue-operation|summary|ai-title|custom-title|pr-link|worktree-state)$/;
const RESULT_START = /^\{"role":"user","content":\[\{(?:"tool_use_id":"[^"]*",)?"type":"tool_result"/;
const REASONING_START = /^\{[^[{]*"content":\[\{"type":"thinking"/;
// Quotes inside a JSON string are escaped, so these match only structure or a string's end. A false match only costs a decode.
const NEXT_BLOCK = Buffer.from('},{"');
const MESSAGE_END = Buffer.from('}]},"');

/**
 * Whether a line's raw bytes show that it holds no turn: bookkeeping, injected context, reasoning, or a successful tool result
 * (unless `awaitsResult`). A line with an unexpected key order or spacing gives false, and is decoded.
 */
export function isUnneeded(line: Buffer, whole: boolean, awaitsResult: boolean): boolean {
  const nested = line.indexOf(OPEN_BRACE, line.indexOf(OPEN_BRACE) + 1);
  const outer = line.toString("latin1", 0, nested < 0 ? HEAD_BYTES : Math.min(nested, HEAD_BYTES));
  const type = /"type":"([\w-]+)"/.exec(outer)?.[1];
  if (type && !NEEDED_TYPE.test(type)) return true;
  if (nested < 0) return false;
  const inner = line.toString("latin1", nested, nested + EDGE_BYTES);
  if (outer.endsWith('"attachment":')) return /^\{"type":"(?!queued_command")/.test(inner);
  if (!whole || !outer.endsWith('"message":')) return false;
  if (REASONING_START.test(inner)) return !line.includes(NEXT_BLOCK, nested);
  return !awaitsResult && RESULT_START.test(inner) && isLoneSuccess(line, nested, inner);
}

/** Whether the message is a single successful result. Only `content` is long, so `is_error` is searched for at the two ends. */
function isLoneSuccess(line: Buffer, start: number, opening: string): boolean {
  const end = line.indexOf(MESSAGE_END, start);
  if (end < 0 || !/^(?:uuid|timestamp|toolUseResult|isMeta)"/.test(line.toString("latin1", end + MESSAGE_END.length, end + 20)))
    return false;
  const closing = line.toString("latin1", Math.max(start, end - EDGE_BYTES), end);
  return !`${opening} ${closing}`.includes('"is_error":true') && !line.subarray(start, end).includes(NEXT_BLOCK);
}
