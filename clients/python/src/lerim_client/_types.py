"""The keys that a program can rely on. The server sends more."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

Trace = str | Mapping[str, object] | Sequence[Mapping[str, object]]
Signal = Literal["used", "correct", "wrong", "confirm"]
Speaker = Literal["user", "assistant", "tool", "system"]
Whose = Literal["person", "staff", "customer", "agent", "source"]


class Evidence(TypedDict):
    session_id: str
    turn: int
    speaker: Speaker
    quote: str
    at: str | None


class Record(TypedDict):
    record_id: str
    kind: str
    title: str
    body: str
    status: str
    scope_label: str
    confidence: float
    evidence: list[Evidence]
    stale: str | None
    user_id: str | None
    whose: Whose


class Excerpt(TypedDict):
    session_id: str
    turn: int
    speaker: Speaker
    text: str
    at: str | None
    score: float
    whose: Whose


class Found(TypedDict):
    rows: list[Record]
    excerpts: list[Excerpt]
    mode: Literal["hybrid", "keywords"]


class Brief(TypedDict):
    content: str
    truncated: bool
    included_record_ids: list[str]


class Records(TypedDict):
    rows: list[Record]
    total: int


class Answer(TypedDict):
    answer: str
    mode: Literal["model", "quotes", "unknown"]
    citations: list[dict[str, object]]


class Remembered(TypedDict):
    record_id: str
    status: str
    message: str


class Forgotten(TypedDict):
    dry_run: bool
    deleted: dict[str, int]
    record_ids: list[str]
    notes: list[str]


class Failure(TypedDict):
    type: str
    message: str


class SubmissionStatus(TypedDict):
    status: Literal["submitted", "imported", "duplicate_skipped", "failed", "dismissed"]
    session_ids: list[str]
    records_created: int
    failure: Failure | None


class Feedback(TypedDict):
    record_id: str
    signal: Signal
    confidence: float


class _Receipt(TypedDict):
    status: Literal["submitted", "imported", "duplicate_skipped"]
    message: str
    submitted_trace_path: str


class Submission(_Receipt, total=False):
    """The keys below come once the trace has been extracted."""

    session_ids: list[str]
    records_created: int
    records_updated: int
