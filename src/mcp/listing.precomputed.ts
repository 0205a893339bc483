import { schemaOf, type ToolSchema } from "./tool-schema.js";
import { TOOLS } from "./tools.js";

export interface Listed {
  schema: ToolSchema;
  readOnly: boolean;
}

/** Each tool's input schema and read-only flag, by name. Computed at build time, so that listing the tools loads no operation. */
export const LISTING: Record<string, Listed> = Object.fromEntries(
  TOOLS.map((tool) => {
    const { access } = tool.operation();
    if (access === "host") throw new Error(`${tool.name} touches the host, so it cannot be a tool.`);
    return [tool.name, { schema: schemaOf(tool), readOnly: access === "read" }];
  }),
);
