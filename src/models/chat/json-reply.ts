import * as z from "zod";
import { asArray, asObject, type JsonObject, tryJson } from "../../core/json.js";
import type { Question } from "./question.js";

export function jsonSchemaOf({ schema }: Question<unknown>): JsonObject {
  const { $schema: _draft, ...rest } = z.toJSONSchema(schema);
  return rest;
}

/** The instructions with the schema spelt out, since some servers accept a schema and ignore it. */
export function systemWithSchema(question: Question<unknown>): string {
  const schema = JSON.stringify(jsonSchemaOf(question));
  return `${question.system}\n\nReply with one JSON value of this schema, and nothing else:\n${schema}`;
}

/** Whether OpenAI's strict mode takes it: no `oneOf`, and each object closed, with every property required. */
export function isStrict(schema: unknown): boolean {
  if (typeof schema !== "object" || schema === null) return true;
  const { type, oneOf, properties, required, additionalProperties } = asObject(schema);
  const closed = additionalProperties === false && Object.keys(asObject(properties)).length === asArray(required).length;
  return !oneOf && (type !== "object" || closed) && Object.values(schema).every(isStrict);
}

/**
 * Strips the reasoning and the code fence from a reply. The opening `<think>` may be in the chat template, so only `</think>` is
 * looked for. The reasoning and the answer may both quote that tag, so the answer is the longest suffix that parses as JSON.
 */
export function jsonText(reply: string): string {
  const starts = [0, ...[...reply.matchAll(/<\/think>/g)].map(({ index, 0: tag }) => index + tag.length)];
  const ending = (start = 0): string =>
    reply
      .slice(start)
      .trim()
      .replace(/^```\w*|```$/g, "");
  return ending(starts.find((start) => tryJson(ending(start)) !== undefined) ?? starts.at(-1));
}
