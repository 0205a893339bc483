import sys
import uuid

from lerim_client import Lerim


def ask_model(system: str, messages: list[dict[str, str]]) -> str:
    """Call your own model here. This one only shows what it was told."""
    return f"I was told:\n{system}"


with Lerim(scope="domain:support") as lerim:  # LERIM_URL and LERIM_TOKEN
    session_id = str(uuid.uuid4())
    brief = lerim.brief(max_chars=4000)["content"]
    messages: list[dict[str, str]] = []

    for line in sys.stdin:  # "customer: ..." or "supervisor: ..."
        role, _, text = line.strip().partition(": ")
        records = lerim.search(text, limit=3)["rows"]
        messages.append({"role": role, "content": text})
        reply = ask_model("\n".join([brief, *(record["body"] for record in records)]), messages)
        messages.append({"role": "assistant", "content": reply})
        print(reply)
        for record in records:
            lerim.feedback(record["record_id"], "used", session_id=session_id)

    lerim.submit_trace(messages, session_id=session_id, source_name="desk", source_profile="support")
