"""Memory for the OpenAI Agents SDK."""

import dataclasses
import inspect
from collections.abc import Iterable
from typing import Any, TypedDict

from agents import Agent, ModelResponse, RunConfig, RunContextWrapper, RunHooks
from agents.run import CallModelData, ModelInputData

from ._memory import Conversation, Memory, Message, message


class RunOptions(TypedDict):
    hooks: RunHooks[Any]
    run_config: RunConfig


class LerimMemory(Memory):
    def for_run(self, *, session_id: str, user_id: str | None = None, run_config: RunConfig | None = None) -> RunOptions:
        """Keyword arguments for one `Runner.run`, `run_sync` or `run_streamed`. Pass your own `run_config` here."""
        conversation, config = Conversation(session_id, user_id), run_config or RunConfig()
        heard: list[Message] = []
        recall, record = self._arecall, self._record

        async def add_memory(call: CallModelData[Any]) -> ModelInputData:
            # Read before the application's own filter, which may add text in the user's role.
            heard[:] = _since_reply(call.model_data.input)
            filtered = config.call_model_input_filter(call) if config.call_model_input_filter else call.model_data
            data = await filtered if inspect.isawaitable(filtered) else filtered
            parts = [data.instructions, await recall(conversation, heard)]
            return dataclasses.replace(data, instructions="\n\n".join(filter(None, parts)) or None)

        class Hooks(RunHooks[Any]):
            async def on_llm_end(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
                replies = [_text(item.model_dump()["content"]) for item in response.output if item.type == "message"]
                record(conversation, [*heard, *(message("assistant", text) for text in replies)])

        return {"hooks": Hooks(), "run_config": dataclasses.replace(config, call_model_input_filter=add_memory)}


def _since_reply(items: Iterable[Any]) -> list[Message]:
    """What the model has not yet answered. All before that was submitted with an earlier call."""
    said: list[Message] = []
    for item in items:
        kind = str(item.get("type", ""))
        if item.get("role") == "assistant" or kind.endswith("_call"):
            said.clear()
        elif item.get("role") == "user":
            said.append(message("customer", _text(item.get("content"))))
        elif kind == "function_call_output":
            said.append(message("tool", _text(item.get("output"))))
    return said


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content or [] if part.get("text"))
