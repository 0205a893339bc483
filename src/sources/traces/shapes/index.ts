import type { JsonShape, TextShape } from "../shape.js";
import { agentsSdk } from "./agents-sdk.js";
import { aider } from "./aider.js";
import { atif } from "./atif.js";
import { callLog } from "./call-log.js";
import { chatGpt } from "./chatgpt.js";
import { claudeExport } from "./claude-export.js";
import { freshdesk } from "./freshdesk.js";
import { helpScout } from "./help-scout.js";
import { intercom } from "./intercom.js";
import { labelledText } from "./labelled-text.js";
import { langfuse } from "./langfuse.js";
import { langSmith } from "./langsmith.js";
import { liveChat } from "./livechat.js";
import { normalised } from "./normalised.js";
import { openHands } from "./openhands.js";
import { openTelemetry } from "./opentelemetry.js";
import { savedCalls } from "./saved-calls.js";
import { slack } from "./slack.js";
import { specStory } from "./specstory.js";
import { sweAgent } from "./swe-agent.js";
import { zendesk } from "./zendesk.js";

/** The first shape that recognises a trace reads it. JSON that none recognises is searched for lists of messages. */
export const JSON_SHAPES: JsonShape[] = [
  normalised,
  savedCalls,
  chatGpt,
  claudeExport,
  atif,
  agentsSdk,
  langfuse,
  langSmith,
  openTelemetry,
  slack,
  freshdesk,
  zendesk,
  intercom,
  helpScout,
  liveChat,
  openHands,
  sweAgent,
  callLog,
];

export const TEXT_SHAPES: TextShape[] = [specStory, aider, labelledText];
