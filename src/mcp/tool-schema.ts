import * as z from "zod";
import { asObject, type JsonObject } from "../core/json.js";
import type { Tool } from "./tools.js";

/** Arguments that are listed without a description, since their names are clear and descriptions cost tokens on every tool. */
const SELF_EVIDENT = new Set([
  "project",
  "kind",
  "record_role",
  "limit",
  "offset",
  "record_id",
  "signal",
  "note",
  "source_session_id",
  "source_profile",
  "max_chars",
  "question",
  "verbose",
  "agent",
  "since",
  "until",
  "page",
]);

export interface ToolSchema extends JsonObject {
  properties: Record<string, JsonObject>;
  required: string[];
}

export function schemaOf({ operation, takes }: Tool): ToolSchema {
  const whole = z.toJSONSchema(operation().input, { io: "input", unrepresentable: "any" });
  const properties = takes.map((key) => {
    const { type, enum: choices, description } = asObject(whole.properties?.[key]);
    return [
      key,
      {
        type,
        items: type === "array" ? { type: "object" } : undefined,
        enum: choices,
        description: SELF_EVIDENT.has(key) ? undefined : description,
      },
    ];
  });
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: (whole.required ?? []).filter((key) => takes.includes(key)),
  };
}
