import asyncio
import inspect
import os
import subprocess
import sys
from datetime import datetime, timezone
from pathlib import Path

import pytest

import lerim_client
from lerim_client import AsyncLerim, Lerim, LerimError

RULE = "Refunds above 500 EUR must always be approved by the billing team."
TICKET = [
    {"role": "customer", "content": "I was charged twice \ud83d", "timestamp": datetime(2026, 3, 10, 9, tzinfo=timezone.utc)},
    {"role": "supervisor", "content": RULE},
    {"role": "agent", "content": "Understood."},
]


@pytest.fixture(params=[Lerim, AsyncLerim])
def connect(request):
    """Gives a function that makes one call on a new client of either kind."""

    def caller(*where, **options):
        def call(method, *args, **more):
            if request.param is Lerim:
                with Lerim(*where, **options) as lerim:
                    return getattr(lerim, method)(*args, **more)

            async def send():
                async with AsyncLerim(*where, **options) as lerim:
                    return await getattr(lerim, method)(*args, **more)

            return asyncio.run(send())

        return call

    return caller


def test_learns_finds_briefs_and_takes_feedback(server, connect):
    call = connect(server.url + "/", server.token)
    submitted = call("submit_trace", TICKET, session_id="7", user_id="ann", source_profile="support", wait=True)
    found = call("search", "who approves refunds?", user_id="ann")
    [record] = found["rows"]
    brief = call("brief")
    feedback = call("feedback", record["record_id"], "correct", note="It held.")

    assert (submitted["records_created"], record["evidence"][0]["quote"]) == (1, RULE)
    assert RULE in brief["content"]
    assert feedback["confidence"] > record["confidence"]
    replies = {"Submission": submitted, "Found": found, "Record": record, "Brief": brief, "Feedback": feedback}
    for name, reply in {**replies, "Evidence": record["evidence"][0], "Excerpt": found["excerpts"][0]}.items():
        assert set(getattr(lerim_client, name).__annotations__) <= set(reply), name


def test_keeps_lists_answers_and_erases_one_customer(server, connect):
    call = connect(server.url, server.token, scope="domain:support")
    path = call("submit_trace", TICKET, user_id="ann")["submitted_trace_path"]
    server.wait_for({"imported": 1})
    status = call("submission", path, user_id="ann")
    remembered = call("remember", "Ann prefers replies in Spanish.", user_id="ann")
    records = call("list_records", user_id="ann", kind="preference")
    answer = call("answer", "Are replies in Spanish?", user_id="ann")

    assert (status["status"], status["records_created"], remembered["status"]) == ("imported", 1, "active")
    assert [record["user_id"] for record in records["rows"]] == ["ann"]
    assert "Spanish" in answer["answer"]
    assert "Spanish" not in call("brief", user_id="bo")["content"]
    with pytest.raises(LerimError, match="Say what to forget"):
        call("forget", user_id=None)
    forgotten = call("forget", user_id="ann")
    brief = call("brief", user_id="ann")["content"]
    assert RULE in brief
    assert "Spanish" not in brief
    replies = {"SubmissionStatus": status, "Remembered": remembered, "Records": records, "Answer": answer, "Forgotten": forgotten}
    for name, reply in replies.items():
        assert set(getattr(lerim_client, name).__annotations__) <= set(reply), name


def test_takes_effect_once_though_replies_are_lost(server, lossy, connect):
    call = connect(lossy.url, server.token)
    assert call("submit_trace", TICKET, source_profile="support", wait=True)["records_created"] == 1
    record_id = call("search", "refunds")["rows"][0]["record_id"]
    call("feedback", record_id, "used")

    assert len(lossy.seen) == 9
    assert server.run("trace", "submissions")["status_counts"] == {"imported": 1}
    assert len(server.run("why", record_id)["feedback"]) == 1


def test_failures_have_a_type_and_a_remedy(server, lossy, connect):
    call = connect(server.url, server.token)
    for fail, type, status in [
        (lambda: connect(server.url, "wrong")("brief"), "unauthorized", 401),
        (lambda: call("search", "x", scope="domain:sales"), "forbidden", 403),
        (lambda: call("feedback", "rec_absent", "used"), "not_found", 404),
        (lambda: call("submit_trace", {"note": 1}, wait=True), "not_found", 200),
        (lambda: connect(lossy.url, server.token, retries=0)("brief"), "unreachable", None),
        (lambda: connect("localhost:8765", server.token)("brief"), "usage", None),
    ]:
        with pytest.raises(LerimError) as caught:
            fail()
        assert (caught.value.type, caught.value.status) == (type, status)
        assert len(str(caught.value)) > 20


def test_both_clients_take_the_same_arguments():
    for method in ["__init__", *(name for name in vars(Lerim) if not name.startswith("_") and name != "close")]:
        assert inspect.signature(getattr(Lerim, method)) == inspect.signature(getattr(AsyncLerim, method))


def test_the_example_tells_one_conversation_what_the_last_one_learnt(server):
    def converse(said):
        script = Path(__file__).parents[1] / "examples" / "agent_loop.py"
        env = {**os.environ, "LERIM_URL": server.url, "LERIM_TOKEN": server.token}
        return subprocess.check_output([sys.executable, script], input=said, env=env, text=True)

    assert RULE not in converse(f"supervisor: {RULE}\n")
    server.wait_for({"imported": 1})
    assert RULE in converse("customer: Can I have a refund of 900 EUR?\n")
