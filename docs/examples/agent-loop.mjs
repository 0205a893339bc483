import { createInterface } from "node:readline";
import { connectLerim } from "lerim/client";

/** Call your own model here. This one only shows what it was told. */
const askModel = async (system, _messages) => `I was told:\n${system}`;

const lerim = connectLerim({ scope: "domain:support" }); // LERIM_URL and LERIM_TOKEN
const session_id = crypto.randomUUID();
const { content: brief } = await lerim.brief({ max_chars: 4000 });
const messages = [];

// Each line is "customer: ..." or "supervisor: ...".
for await (const line of createInterface(process.stdin)) {
  const [role, content = ""] = line.split(/: (.*)/);
  const { rows } = await lerim.search(content, { limit: 3 });
  messages.push({ role, content });
  const reply = await askModel([brief, ...rows.map(({ body }) => body)].join("\n"), messages);
  messages.push({ role: "assistant", content: reply });
  console.log(reply);
  for (const { record_id } of rows) await lerim.feedback(record_id, "used", { source_session_id: session_id });
}

await lerim.submitTrace(messages, { session_id, source_name: "desk", source_profile: "support" });
