import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";

const ID = "0199aaaa-bbbb-7ccc-8ddd-eeeeeeeeeeee";

/** How every image of the rollout begins. */
export const PNG_IN_BASE64 = "iVBORw0KGgo";

/** Writes a Codex rollout of at least `bytes`: 5 MB images, each repeated by a compaction, and then one message by the person. */
export function writeRolloutOfImages(home: string, bytes: number, lastMessage: string): void {
  const line = (type: string, payload: object): string =>
    `${JSON.stringify({ timestamp: "2026-03-03T10:00:00Z", type, payload })}\n`;
  const image = { type: "input_image", image_url: `data:image/png;base64,${`${PNG_IN_BASE64}AAAAN`.repeat(320_000)}` };
  const message = { type: "message", role: "user", content: [image] };
  const heavy = line("response_item", message) + line("compacted", { message: "", replacement_history: [message] });
  const folder = join(home, ".codex/sessions/2026/03/03");
  const path = join(folder, `rollout-2026-03-03T10-00-00-${ID}.jsonl`);
  mkdirSync(folder, { recursive: true });
  appendFileSync(path, line("session_meta", { id: ID, cwd: "/work/shop" }));
  for (let written = 0; written < bytes; written += heavy.length) appendFileSync(path, heavy);
  appendFileSync(path, line("event_msg", { type: "user_message", message: lastMessage }));
}
