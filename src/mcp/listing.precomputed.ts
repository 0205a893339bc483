import { schemaOf, type ToolSchema } from "./tool-schema.js";
import { TOOLS } from "./tools.js";

export interface Listed {
  schema: ToolSchema;
  readOnly: boolean;
}

/** By name, what the list of tools takes from their operations. Every client asks for it at its start, and many call no tool. */
export const LISTING: Record<string, Listed> = Object.fromEntries(
  TOOLS.map((tool) => {
    const { access } = tool.operation();
    if (access === "host") throw new Error(`${tool.name} touches the host, so it cannot be a tool.`);
    return [tool.name, { schema: schemaOf(tool), readOnly: access === "read" }];
  }),
);
