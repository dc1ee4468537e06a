"""Scoring recordings, with no server."""

from scorer.diagnose.diagnosis import Diagnosis, diagnose, diagnose_recording

__all__ = ["Diagnosis", "diagnose", "diagnose_recording"]
