import { asObject, type JsonObject } from "../../core/json.js";
import { after, isBareCommand } from "../injected-text.js";
import { typedPrompt } from "../pi/entries.js";

const GATEWAY_WORDS =
  /^(?:\[(?:cron:|System Message\]|Subagent |Inter-session message\]|OpenClaw |Internal task)|Read HEARTBEAT\.md|A new session was started via|Pre-compaction memory flush|A scheduled reminder has been triggered|An async command you ran earlier|<<<)/;
const METADATA_HEADING = /^[A-Z][^\n]{0,80}\(untrusted[^\n]{0,40}\):\n```json\n/;
const ENVELOPE = /^\[[^\]\n]{0,160}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,30}\] /;

/** What a person wrote, without the gateway's events, sender details and envelope. Empty for heartbeats and scheduled jobs. */
export function gatewayPrompt(stored: string, message: JsonObject): string {
  if ((asObject(message.provenance).kind ?? "external_user") !== "external_user") return "";
  let text = stored.replace(/^System(?: \(untrusted\))?: \[.*\n?/gm, "").trim();
  while (METADATA_HEADING.test(text)) text = (after(text, "\n```\n") ?? "").trimStart();
  text = text.replace(ENVELOPE, "").replace(/\n\[message_id: [^\]\n]{1,80}\]$/, "");
  return GATEWAY_WORDS.test(text) || isBareCommand(text) ? "" : typedPrompt(text);
}
