import { asObject, asText, type JsonObject, objectsIn } from "../../../core/json.js";
import { type Call, conversationsOf } from "../messages/calls.js";
import type { JsonShape } from "../shape.js";
import { fromLine, toLine } from "./normalised.js";

const SCHEMA = "lerim-call-v1";

/** Lerim's own copy of the spans that it was sent: a line for each, with its messages and none of its other attributes. */
export const savedCalls: JsonShape = {
  id: "lerim-calls",
  recognises: ([first]) => isSavedCall(first),
  read(values, reader) {
    const turnsIn = (lines: unknown) => objectsIn(lines).flatMap((line) => fromLine(line, reader));
    const calls = objectsIn([...values]).map(
      (line): Call => ({
        type: line.type === "model" ? "model" : "step",
        trace: asText(line.trace),
        id: asText(line.id),
        parent: asText(line.parent),
        at: reader.time(line.at),
        input: turnsIn(line.input),
        output: turnsIn(line.output),
      }),
    );
    return conversationsOf(calls);
  },
};

export function isSavedCall(value: unknown): value is JsonObject {
  return asObject(value).schema === SCHEMA;
}

export function savedCallsText(calls: Call[]): string {
  const lines = calls.map(({ type, trace, id, parent, at, input, output }) =>
    JSON.stringify({ schema: SCHEMA, type, trace, id, parent, at, input: input.map(toLine), output: output.map(toLine) }),
  );
  return lines.join("\n");
}
