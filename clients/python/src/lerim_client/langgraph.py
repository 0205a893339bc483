"""Memory for LangGraph. The session is the graph's `thread_id`, and the customer is `user_id` in the same `configurable`."""

import uuid
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.config import get_config

from ._memory import Conversation, Memory, Message, message


class LerimMemory(Memory, AgentMiddleware[Any, Any]):
    """Middleware for `create_agent`. In a graph of your own, use `wrap`."""

    def wrap(self, model: Runnable[Any, Any]) -> Runnable[Any, Any]:
        """The chat model, after any `bind_tools`, with memory. It takes a list of messages."""

        def invoke(given: Sequence[Any], config: RunnableConfig) -> Any:
            conversation, (system, messages) = _conversation(config), _split(given)
            heard = _since_reply(messages)
            system = _with_context(system, self._recall(conversation, heard))
            reply = model.invoke([system, *messages] if system else messages, config)
            self._record(conversation, [*heard, *_replies([reply])])
            return reply

        async def ainvoke(given: Sequence[Any], config: RunnableConfig) -> Any:
            conversation, (system, messages) = _conversation(config), _split(given)
            heard = _since_reply(messages)
            system = _with_context(system, await self._arecall(conversation, heard))
            reply = await model.ainvoke([system, *messages] if system else messages, config)
            self._record(conversation, [*heard, *_replies([reply])])
            return reply

        return RunnableLambda(invoke, ainvoke, name="lerim")

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse]) -> ModelResponse:
        conversation, heard = _conversation(get_config()), _since_reply(request.messages)
        context = self._recall(conversation, heard)
        response = handler(request.override(system_message=_with_context(request.system_message, context)))
        self._record(conversation, [*heard, *_replies(response.result)])
        return response

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        conversation, heard = _conversation(get_config()), _since_reply(request.messages)
        context = await self._arecall(conversation, heard)
        response = await handler(request.override(system_message=_with_context(request.system_message, context)))
        self._record(conversation, [*heard, *_replies(response.result)])
        return response


def _conversation(config: RunnableConfig) -> Conversation:
    """Without a thread, nothing says which calls belong together, so each is a session of its own."""
    given = config.get("configurable", {})
    thread, user = given.get("thread_id"), given.get("user_id")
    return Conversation(str(uuid.uuid4() if thread is None else thread), None if user is None else str(user))


def _split(given: Sequence[Any]) -> tuple[SystemMessage | None, list[BaseMessage]]:
    messages = convert_to_messages([given] if isinstance(given, str) else given)
    return (messages[0], messages[1:]) if messages and isinstance(messages[0], SystemMessage) else (None, messages)


def _with_context(system: SystemMessage | None, context: str) -> SystemMessage | None:
    """Some providers take only one system message, so the context joins the agent's own."""
    if not context:
        return system
    if system is None:
        return SystemMessage(context)
    own = system.content
    content = f"{own}\n\n{context}" if isinstance(own, str) else [*own, {"type": "text", "text": context}]
    return system.model_copy(update={"content": content})


def _since_reply(messages: Sequence[BaseMessage]) -> list[Message]:
    """What the model has not yet answered. All before that was submitted with an earlier call."""
    said: list[Message] = []
    for one in messages:
        if isinstance(one, AIMessage):
            said.clear()
        elif isinstance(one, ToolMessage):
            said.append(message("tool", one.text))
        # LangChain's own middleware marks what it puts in the human's role, such as a summary of the conversation.
        elif isinstance(one, HumanMessage) and "lc_source" not in one.additional_kwargs:
            said.append(message("customer", one.text))
    return said


def _replies(results: Sequence[object]) -> list[Message]:
    return [message("assistant", one.text) for one in results if isinstance(one, AIMessage)]
