"""What every framework's adapter does round a call to a model. Nothing here raises or waits long, whatever becomes of Lerim."""

import asyncio
import atexit
import contextlib
import logging
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Literal

from ._client import Lerim

log = logging.getLogger("lerim")

BACK_OFF_SECONDS = 30
SUBMIT_SECONDS = 10
EXIT_SECONDS = 2
MOST_WAITING = 1000
QUESTION_CHARACTERS = 2000

Message = Mapping[str, object]


@dataclass(frozen=True)
class Conversation:
    session_id: str
    user_id: str | None


def message(role: Literal["customer", "assistant", "tool"], text: str) -> Message:
    """The end user is a `customer`, which no profile takes for staff."""
    return {"role": role, "content": text, "timestamp": datetime.now(timezone.utc).isoformat()}


class Memory:
    """Make one for the whole program.

    `timeout` is the most seconds that a model call waits for Lerim. After a failure to answer, none waits for 30 seconds.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        scope: str | None = None,
        source_name: str = "agent",
        timeout: float = 2,
        max_chars: int = 4000,
    ) -> None:
        self._reader = Lerim(url, token, scope=scope, timeout=timeout, retries=0)
        self._writer = Lerim(url, token, scope=scope, timeout=SUBMIT_SECONDS)
        self._source_name, self._timeout, self._max_chars = source_name, timeout, max_chars
        self._down_until = 0.0
        self._waiting: dict[Conversation, deque[Sequence[Message]]] = {}
        self._changed = threading.Condition()
        atexit.register(self.flush, EXIT_SECONDS)

    def flush(self, timeout: float = SUBMIT_SECONDS) -> bool:
        """Waits for what is being submitted in the background. False if the time ran out."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._waiting, timeout)

    def _recall(self, conversation: Conversation, said: Sequence[Message]) -> str:
        reading = self._start_reading(conversation, said)
        wait([reading], self._timeout)
        return self._result_of(reading)

    async def _arecall(self, conversation: Conversation, said: Sequence[Message]) -> str:
        reading = self._start_reading(conversation, said)
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(asyncio.wrap_future(reading), self._timeout)
        return self._result_of(reading)

    def _record(self, conversation: Conversation, said: Sequence[Message]) -> None:
        """One thread submits each conversation's messages, so they arrive in order."""
        said = [one for one in said if one["content"]]
        if not said:
            return
        with self._changed:
            if sum(map(len, self._waiting.values())) >= MOST_WAITING:
                log.warning("Lerim is %d submissions behind, so these messages are not kept.", MOST_WAITING)
                return
            queue = self._waiting.setdefault(conversation, deque())
            queue.append(said)
            if len(queue) == 1:
                threading.Thread(target=self._submit, args=(conversation, queue), daemon=True).start()

    def _start_reading(self, conversation: Conversation, said: Sequence[Message]) -> "Future[str]":
        """In a daemon thread, since httpx limits each read and not the whole call, and a pool's threads hold up the exit."""
        reading: Future[str] = Future()
        reading.set_running_or_notify_cancel()  # So a caller that stops waiting does not cancel it.
        question = " ".join(str(one["content"]) for one in said if one["role"] == "customer")[:QUESTION_CHARACTERS].strip()

        def read() -> None:
            try:
                reading.set_result(self._read(conversation.user_id, question))
            except Exception as error:
                # One call that is refused, as for a bad id, says nothing of the next.
                self._give_up(str(error), backs_off=not 400 <= (getattr(error, "status", None) or 0) < 429)
                reading.set_result("")

        if time.monotonic() < self._down_until:
            reading.set_result("")
        else:
            threading.Thread(target=read, daemon=True).start()
        return reading

    def _read(self, user_id: str | None, question: str) -> str:
        brief = self._reader.brief(user_id=user_id, max_chars=self._max_chars)
        lines = [brief["content"]] if brief["included_record_ids"] else []
        if brief["truncated"] and question:
            for record in self._reader.search(question, user_id=user_id, limit=5)["rows"]:
                if record["record_id"] not in brief["included_record_ids"]:
                    lines.append(f"- ({record['whose']}) {record['body'].replace('</', '< /')} [{record['record_id']}]")
        # By this tag Lerim knows its own text, should a tracer send it back.
        return "\n".join(["<lerim-context>", *lines, "</lerim-context>"]) if lines else ""

    def _result_of(self, reading: "Future[str]") -> str:
        if reading.done():
            return reading.result()
        self._give_up(f"It did not answer in {self._timeout} s.", backs_off=True)
        return ""

    def _give_up(self, cause: str, *, backs_off: bool) -> None:
        if time.monotonic() >= self._down_until:
            log.warning("The agent goes on without Lerim's memory. %s", cause)
        if backs_off:
            self._down_until = time.monotonic() + BACK_OFF_SECONDS

    def _submit(self, conversation: Conversation, queue: deque[Sequence[Message]]) -> None:
        while True:
            try:
                self._writer.submit_trace(
                    queue[0],
                    session_id=conversation.session_id,
                    user_id=conversation.user_id,
                    source_name=self._source_name,
                    append=True,
                )
            except Exception as error:
                log.warning("Lerim did not get some messages. %s", error)
            with self._changed:
                queue.popleft()
                if not queue:
                    del self._waiting[conversation]
                    self._changed.notify_all()
                    return
