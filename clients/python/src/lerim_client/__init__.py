"""A client for a Lerim server."""

from ._calls import LerimError
from ._client import AsyncLerim, Lerim
from ._types import (
    Answer,
    Brief,
    Evidence,
    Excerpt,
    Failure,
    Feedback,
    Forgotten,
    Found,
    Record,
    Records,
    Remembered,
    Signal,
    Submission,
    SubmissionStatus,
    Trace,
    Whose,
)

__all__ = [
    "Answer",
    "AsyncLerim",
    "Brief",
    "Evidence",
    "Excerpt",
    "Failure",
    "Feedback",
    "Forgotten",
    "Found",
    "Lerim",
    "LerimError",
    "Record",
    "Records",
    "Remembered",
    "Signal",
    "Submission",
    "SubmissionStatus",
    "Trace",
    "Whose",
]
