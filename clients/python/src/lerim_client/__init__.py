"""A client for a Lerim server."""

from ._calls import LerimError
from ._client import AsyncLerim, Lerim
from ._types import Brief, Evidence, Excerpt, Feedback, Found, Record, Signal, Submission, Trace

__all__ = [
    "AsyncLerim",
    "Brief",
    "Evidence",
    "Excerpt",
    "Feedback",
    "Found",
    "Lerim",
    "LerimError",
    "Record",
    "Signal",
    "Submission",
    "Trace",
]
