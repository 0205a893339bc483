import { asObject, asText, objectsIn } from "../../../core/json.js";
import { idIn, otherFields } from "../fields.js";
import { turnsOf } from "../messages/message.js";
import { outputText } from "../messages/parts.js";
import type { JsonShape } from "../shape.js";

/** The Agent Trajectory Interchange Format. */
export const atif: JsonShape = {
  id: "atif",
  recognises: (values) => values.some((value) => asText(asObject(value).schema_version)?.startsWith("ATIF")),
  *read(values, reader) {
    for (const value of values) {
      const trajectory = asObject(value);
      const steps = objectsIn(trajectory.steps).filter((step) => !step.is_copied_context);
      const turns = steps.flatMap(({ source, message, timestamp, tool_calls, observation, extra }) => [
        ...turnsOf({ role: source, content: message ?? "", timestamp, tool_calls, metadata: extra }, reader),
        ...objectsIn(asObject(observation).results).flatMap(({ content }) =>
          reader.say({ role: "tool", text: outputText(content), at: reader.time(timestamp) }),
        ),
      ]);
      const { name, model_name } = asObject(trajectory.agent);
      const metadata = otherFields(
        { agent: name, model: model_name, notes: trajectory.notes, metadata: trajectory.extra },
        new Set(),
      );
      yield { id: idIn(trajectory, ["session_id", "trajectory_id"]), metadata, turns };
    }
  },
};
