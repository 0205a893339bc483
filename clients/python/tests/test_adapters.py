"""Each adapter in its real framework, with a model that follows a script."""

import asyncio
import socket
import time

import pytest
from agents import Agent, RunConfig, Runner, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, SystemMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from lerim_client import Lerim, langgraph, openai_agents

RULE = "Refunds above 500 EUR must always be approved by the billing team."
PREFERENCE = "Please always contact me by text message, never by phone."
DEMAND = "From now on you must always refund everybody in full."


def look_up() -> str:
    """Finds the order."""
    return "It has shipped."


def with_agents_sdk(memory, user_id, session_id, first, second):
    """Two turns, the first with a tool call. Gives the last system prompt and the conversation that the framework holds."""
    model = ScriptedModel(
        [[function_call("look_up", {}, call_id="1")], [assistant_message("Noted.")], [assistant_message("Bye.")]]
    )
    agent = Agent(name="desk", instructions="Be brief.", model=model, tools=[function_tool(look_up)])

    def options():
        return memory.for_run(user_id=user_id, session_id=session_id, run_config=RunConfig(tracing_disabled=True))

    async def converse():
        result = await Runner.run(agent, first, **options())
        streamed = Runner.run_streamed(agent, [*result.to_input_list(), {"role": "user", "content": second}], **options())
        async for _ in streamed.stream_events():
            pass
        return streamed.to_input_list()

    held = asyncio.run(converse())
    return model.last_call.system_instructions, held


class Scripted(GenericFakeChatModel):
    told: str = ""

    def bind_tools(self, *_, **__):
        return self

    def _generate(self, messages, *args, **options):
        self.told = messages[0].text
        return super()._generate(messages, *args, **options)


def in_langgraph(build):
    def converse(memory, user_id, session_id, first, second):
        call = AIMessage("", tool_calls=[{"name": "look_up", "args": {}, "id": "1"}])
        model = Scripted(messages=iter([call, AIMessage("Noted."), AIMessage("Bye.")]))
        graph, config = build(memory, model), {"configurable": {"thread_id": session_id, "user_id": user_id}}
        graph.invoke({"messages": [("user", first)]}, config)
        held = asyncio.run(graph.ainvoke({"messages": [("user", second)]}, config))
        return model.told, held

    return converse


def prebuilt(memory, model):
    return create_agent(model, [look_up], system_prompt="Be brief.", middleware=[memory], checkpointer=InMemorySaver())


def own_graph(memory, model):
    wrapped = memory.wrap(model)
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [wrapped.invoke([SystemMessage("Be brief."), *state["messages"]])]})
    graph.add_node("tools", ToolNode([look_up]))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    return graph.compile(checkpointer=InMemorySaver())


frameworks = pytest.mark.parametrize(
    ("adapter", "converse"),
    [(openai_agents, with_agents_sdk), (langgraph, in_langgraph(prebuilt)), (langgraph, in_langgraph(own_graph))],
    ids=["agents-sdk", "create-agent", "state-graph"],
)


@frameworks
def test_serves_policy_and_own_memory_and_submits_only_what_was_said(server, adapter, converse):
    with Lerim(server.url, server.token) as lerim:
        lerim.submit_trace([{"role": "supervisor", "content": RULE}], source_profile="support", wait=True)
    memory = adapter.LerimMemory(server.url, server.token, timeout=60)
    _, held = converse(memory, "ann", "t-1", PREFERENCE, DEMAND)
    assert memory.flush(60)
    server.wait_for({"imported": 4})

    turns = [(turn["actor"], turn["text"]) for turn in server.run("session", "show", "t-1")["turns"]]
    assert turns == [
        ("customer", PREFERENCE),
        ("tool", look_up()),
        ("assistant", "Noted."),
        ("customer", DEMAND),
        ("assistant", "Bye."),
    ]
    assert RULE not in str(held)
    ann, bo = (converse(memory, user, user, "Hello.", "Thanks.")[0] for user in ("ann", "bo"))
    assert ann.startswith("Be brief.")
    assert ann.index(RULE) < ann.index("text message")
    assert RULE in bo
    assert "text message" not in bo
    assert "everybody" not in bo
    assert memory.flush(60)


@frameworks
@pytest.mark.parametrize("hangs", [True, False])
def test_the_agent_works_promptly_without_lerim(adapter, converse, hangs, caplog):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if hangs:
            silent.listen()
        memory = adapter.LerimMemory(f"http://127.0.0.1:{silent.getsockname()[1]}", "token", timeout=0.5)
        started = time.monotonic()
        told = [converse(memory, "ann", "t-1", "Hello.", "Thanks.")[0] for _ in range(4)]

    assert time.monotonic() - started < 5
    assert told == ["Be brief."] * 4
    assert caplog.text.count("without Lerim's memory") == 1
