"""What each call sends, what its reply means and when to send it again. No input or output happens here."""

import json
import os
import random
import uuid
from dataclasses import dataclass
from typing import Any

import httpx

from ._types import Signal, Trace

PASSING_STATUSES = {429, 502, 503, 504}
FIRST_PAUSE, LONGEST_PAUSE, LONGEST_RETRY_AFTER = 0.5, 8.0, 60.0


class LerimError(Exception):
    """`type` is the server's stable code, or `unreachable`. `status` is the HTTP status, if a reply came."""

    def __init__(self, type: str, message: str, status: int | None = None) -> None:
        super().__init__(type, message, status)
        self.type = type
        self.message = message
        self.status = status

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Call:
    operation: str
    arguments: dict[str, object]

    @property
    def path(self) -> str:
        return f"/api/operations/{self.operation}"

    @property
    def body(self) -> str:
        # Escaped to ASCII, since a model's output may hold half of a surrogate pair.
        return json.dumps({name: value for name, value in self.arguments.items() if value is not None})


def connection(url: str | None, token: str | None, timeout: float) -> dict[str, Any]:
    url = (url or os.environ.get("LERIM_URL") or "http://127.0.0.1:8765").strip()
    token = (token or os.environ.get("LERIM_TOKEN") or "").strip()
    if not url.lower().startswith(("http://", "https://")):
        raise LerimError("usage", "The server's address must start with http:// or https://")
    if not token:
        raise LerimError("usage", "There is no token. Pass one or set LERIM_TOKEN. To make one, run: lerim token create")
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    return {"base_url": url, "headers": headers, "timeout": timeout}


def submit_trace(trace: Trace, idempotency_key: str | None, **options: object) -> Call:
    text = trace if isinstance(trace, str) else json.dumps(trace, default=_plain)
    return Call("traceSubmit", {"trace_text": text, "idempotency_key": idempotency_key or str(uuid.uuid4()), **options})


def feedback(record_id: str, signal: Signal, note: str | None, session_id: str | None, idempotency_key: str | None) -> Call:
    given = {"record_id": record_id, "signal": signal, "note": note, "source_session_id": session_id}
    return Call("feedback", {**given, "idempotency_key": idempotency_key or str(uuid.uuid4())})


def forget(record_id: str | None, session_id: str | None, user_id: str | None, scope: str | None, dry_run: bool) -> Call:
    # With none of them, the server would take the scope itself for what is to go.
    if sum(map(bool, (record_id, session_id, user_id))) != 1:
        raise LerimError("usage", "Say what to forget, with one of record_id, session_id and user_id.")
    target = {"record": record_id, "session": session_id, "user_id": user_id, "scope": scope if session_id else None}
    return Call("forget", {**target, "yes": True, "dry_run": dry_run})


def pause_after(outcome: httpx.Response | httpx.TransportError, attempt: int, retries: int) -> float | None:
    """The seconds to wait before the call is sent again, or None if it is not to be."""
    if attempt >= retries:
        return None
    if isinstance(outcome, httpx.Response):
        if outcome.status_code not in PASSING_STATUSES:
            return None
        asked: str = outcome.headers.get("retry-after", "")
        if asked.isdecimal():
            return min(float(asked), LONGEST_RETRY_AFTER)
    return min(FIRST_PAUSE * 2.0**attempt, LONGEST_PAUSE) * random.uniform(0.5, 1)


def result_of(outcome: httpx.Response | httpx.TransportError) -> Any:
    if isinstance(outcome, httpx.TransportError):
        message = f"The server did not answer ({outcome!r}). Check that it is running, and its address."
        raise LerimError("unreachable", message) from outcome
    try:
        body = outcome.json()
    except ValueError:
        body = None
    if not isinstance(body, dict) or not (outcome.is_success or "type" in body):
        message = f"The reply (status {outcome.status_code}) is not Lerim's. Check the address, and any proxy in between."
        raise LerimError("unreachable", message, outcome.status_code)
    if body.get("error"):
        raise LerimError(body.get("type", "failed"), str(body.get("message") or body["error"]), outcome.status_code)
    return body


def _plain(value: Any) -> object:
    """A framework's message is usually a Pydantic model, and its time a datetime."""
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else str(value)
