import asyncio
import itertools
import time
from typing import cast

import httpx

from . import _calls
from ._calls import Call
from ._types import Brief, Feedback, Found, Signal, Submission, Trace


class Lerim:
    """A connection to a Lerim server.

    `url` and `token` default to LERIM_URL and LERIM_TOKEN. `scope`, as in `domain:support`, is for calls that name none.
    A call that gets no answer, or is told to wait, is sent up to `retries` more times, and still takes effect once.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, scope: str | None = None, timeout: float = 60, retries: int = 5
    ) -> None:
        self._http = httpx.Client(**_calls.connection(url, token, timeout))
        self._scope = scope
        self._retries = retries

    def submit_trace(
        self,
        trace: Trace,
        *,
        scope: str | None = None,
        session_id: str | None = None,
        source_name: str | None = None,
        source_profile: str | None = None,
        wait: bool = False,
        idempotency_key: str | None = None,
    ) -> Submission:
        """Returns once the trace is saved, or with `wait` once it has been extracted."""
        source = {"session_id": session_id, "source_name": source_name, "source_profile": source_profile}
        call = _calls.submit_trace(trace, idempotency_key, scope=scope or self._scope, wait=wait, **source)
        return cast(Submission, self._send(call))

    def search(self, query: str, *, scope: str | None = None, limit: int | None = None) -> Found:
        """The records and the passages of conversation that bear on a question."""
        return cast(Found, self._send(Call("search", {"query": query, "scope": scope or self._scope, "limit": limit})))

    def brief(self, *, scope: str | None = None, max_chars: int | None = None) -> Brief:
        """The scope's rules, decisions and facts, as Markdown for a system prompt."""
        return cast(Brief, self._send(Call("brief", {"scope": scope or self._scope, "max_chars": max_chars})))

    def feedback(
        self,
        record_id: str,
        signal: Signal,
        *,
        note: str | None = None,
        session_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> Feedback:
        """Says that a record was used, correct, wrong or confirmed."""
        return cast(Feedback, self._send(_calls.feedback(record_id, signal, note, session_id, idempotency_key)))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> "Lerim":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, call: Call) -> object:
        outcome: httpx.Response | httpx.TransportError
        for attempt in itertools.count():
            try:
                outcome = self._http.post(call.path, content=call.body)
            except httpx.TransportError as error:
                outcome = error
            pause = _calls.pause_after(outcome, attempt, self._retries)
            if pause is None:
                break
            time.sleep(pause)
        return _calls.result_of(outcome)


class AsyncLerim:
    """The same as `Lerim`, for asyncio."""

    def __init__(
        self, url: str | None = None, token: str | None = None, *, scope: str | None = None, timeout: float = 60, retries: int = 5
    ) -> None:
        self._http = httpx.AsyncClient(**_calls.connection(url, token, timeout))
        self._scope = scope
        self._retries = retries

    async def submit_trace(
        self,
        trace: Trace,
        *,
        scope: str | None = None,
        session_id: str | None = None,
        source_name: str | None = None,
        source_profile: str | None = None,
        wait: bool = False,
        idempotency_key: str | None = None,
    ) -> Submission:
        """Returns once the trace is saved, or with `wait` once it has been extracted."""
        source = {"session_id": session_id, "source_name": source_name, "source_profile": source_profile}
        call = _calls.submit_trace(trace, idempotency_key, scope=scope or self._scope, wait=wait, **source)
        return cast(Submission, await self._send(call))

    async def search(self, query: str, *, scope: str | None = None, limit: int | None = None) -> Found:
        """The records and the passages of conversation that bear on a question."""
        return cast(Found, await self._send(Call("search", {"query": query, "scope": scope or self._scope, "limit": limit})))

    async def brief(self, *, scope: str | None = None, max_chars: int | None = None) -> Brief:
        """The scope's rules, decisions and facts, as Markdown for a system prompt."""
        return cast(Brief, await self._send(Call("brief", {"scope": scope or self._scope, "max_chars": max_chars})))

    async def feedback(
        self,
        record_id: str,
        signal: Signal,
        *,
        note: str | None = None,
        session_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> Feedback:
        """Says that a record was used, correct, wrong or confirmed."""
        return cast(Feedback, await self._send(_calls.feedback(record_id, signal, note, session_id, idempotency_key)))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> "AsyncLerim":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _send(self, call: Call) -> object:
        outcome: httpx.Response | httpx.TransportError
        for attempt in itertools.count():
            try:
                outcome = await self._http.post(call.path, content=call.body)
            except httpx.TransportError as error:
                outcome = error
            pause = _calls.pause_after(outcome, attempt, self._retries)
            if pause is None:
                break
            await asyncio.sleep(pause)
        return _calls.result_of(outcome)
