import asyncio
import itertools
import time
from typing import cast

import httpx

from . import _calls
from ._calls import Call
from ._types import Answer, Brief, Feedback, Forgotten, Found, Records, Remembered, Signal, Submission, SubmissionStatus, Trace


class _Scoped:
    _scope: str | None

    def _place(self, scope: str | None, user_id: str | None) -> dict[str, object]:
        return {"scope": scope or self._scope, "user_id": user_id}


class Lerim(_Scoped):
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
        user_id: str | None = None,
        session_id: str | None = None,
        source_name: str | None = None,
        source_profile: str | None = None,
        columns: str | None = None,
        append: bool = False,
        wait: bool = False,
        idempotency_key: str | None = None,
    ) -> Submission:
        """Returns once the trace is saved, or with `wait` once it has been extracted."""
        source = {"session_id": session_id, "source_name": source_name, "source_profile": source_profile, "columns": columns}
        call = _calls.submit_trace(trace, idempotency_key, append=append, wait=wait, **source, **self._place(scope, user_id))
        return cast(Submission, self._send(call))

    def submission(self, submitted_trace_path: str, *, user_id: str | None = None) -> SubmissionStatus:
        """What has become of a trace that was submitted without `wait`."""
        return cast(SubmissionStatus, self._send(Call("submissionShow", {"name": submitted_trace_path, "user_id": user_id})))

    def search(self, query: str, *, scope: str | None = None, user_id: str | None = None, limit: int | None = None) -> Found:
        """The records and the passages of conversation that bear on a question."""
        return cast(Found, self._send(Call("search", {"query": query, "limit": limit, **self._place(scope, user_id)})))

    def brief(self, *, scope: str | None = None, user_id: str | None = None, max_chars: int | None = None) -> Brief:
        """The scope's rules, decisions and facts, then the customer's own, as Markdown for a system prompt."""
        return cast(Brief, self._send(Call("brief", {"max_chars": max_chars, **self._place(scope, user_id)})))

    def answer(self, question: str, *, scope: str | None = None, user_id: str | None = None) -> Answer:
        """An answer from records and past conversations, with citations."""
        return cast(Answer, self._send(Call("answer", {"question": question, **self._place(scope, user_id)})))

    def list_records(
        self,
        *,
        scope: str | None = None,
        user_id: str | None = None,
        kind: str | None = None,
        status: str | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> Records:
        """A page of records, the last updated first."""
        page = {"kind": kind, "status": status, "limit": limit, "offset": offset}
        return cast(Records, self._send(Call("recordsList", {**page, **self._place(scope, user_id)})))

    def remember(self, body: str, *, scope: str | None = None, user_id: str | None = None, kind: str | None = None) -> Remembered:
        """Adds a record. A customer's own is served at once; a shared one is only suggested until a person accepts it."""
        return cast(Remembered, self._send(Call("remember", {"body": body, "kind": kind, **self._place(scope, user_id)})))

    def forget(
        self, *, record_id: str | None = None, session_id: str | None = None, user_id: str | None = None, dry_run: bool = False
    ) -> Forgotten:
        """Erases one record, one session, or one customer in every scope of the token. It cannot be undone."""
        return cast(Forgotten, self._send(_calls.forget(record_id, session_id, user_id, self._scope, dry_run)))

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


class AsyncLerim(_Scoped):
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
        user_id: str | None = None,
        session_id: str | None = None,
        source_name: str | None = None,
        source_profile: str | None = None,
        columns: str | None = None,
        append: bool = False,
        wait: bool = False,
        idempotency_key: str | None = None,
    ) -> Submission:
        """Returns once the trace is saved, or with `wait` once it has been extracted."""
        source = {"session_id": session_id, "source_name": source_name, "source_profile": source_profile, "columns": columns}
        call = _calls.submit_trace(trace, idempotency_key, append=append, wait=wait, **source, **self._place(scope, user_id))
        return cast(Submission, await self._send(call))

    async def submission(self, submitted_trace_path: str, *, user_id: str | None = None) -> SubmissionStatus:
        """What has become of a trace that was submitted without `wait`."""
        return cast(
            SubmissionStatus, await self._send(Call("submissionShow", {"name": submitted_trace_path, "user_id": user_id}))
        )

    async def search(
        self, query: str, *, scope: str | None = None, user_id: str | None = None, limit: int | None = None
    ) -> Found:
        """The records and the passages of conversation that bear on a question."""
        return cast(Found, await self._send(Call("search", {"query": query, "limit": limit, **self._place(scope, user_id)})))

    async def brief(self, *, scope: str | None = None, user_id: str | None = None, max_chars: int | None = None) -> Brief:
        """The scope's rules, decisions and facts, then the customer's own, as Markdown for a system prompt."""
        return cast(Brief, await self._send(Call("brief", {"max_chars": max_chars, **self._place(scope, user_id)})))

    async def answer(self, question: str, *, scope: str | None = None, user_id: str | None = None) -> Answer:
        """An answer from records and past conversations, with citations."""
        return cast(Answer, await self._send(Call("answer", {"question": question, **self._place(scope, user_id)})))

    async def list_records(
        self,
        *,
        scope: str | None = None,
        user_id: str | None = None,
        kind: str | None = None,
        status: str | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> Records:
        """A page of records, the last updated first."""
        page = {"kind": kind, "status": status, "limit": limit, "offset": offset}
        return cast(Records, await self._send(Call("recordsList", {**page, **self._place(scope, user_id)})))

    async def remember(
        self, body: str, *, scope: str | None = None, user_id: str | None = None, kind: str | None = None
    ) -> Remembered:
        """Adds a record. A customer's own is served at once; a shared one is only suggested until a person accepts it."""
        return cast(Remembered, await self._send(Call("remember", {"body": body, "kind": kind, **self._place(scope, user_id)})))

    async def forget(
        self, *, record_id: str | None = None, session_id: str | None = None, user_id: str | None = None, dry_run: bool = False
    ) -> Forgotten:
        """Erases one record, one session, or one customer in every scope of the token. It cannot be undone."""
        return cast(Forgotten, await self._send(_calls.forget(record_id, session_id, user_id, self._scope, dry_run)))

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
