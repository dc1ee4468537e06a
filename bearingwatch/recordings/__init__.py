"""Recordings on disk, whatever their format, as frames of samples."""

from bearingwatch.recordings.formats import find_recordings
from bearingwatch.recordings.recording import ChannelChoice, Recording, open_recording

__all__ = ["ChannelChoice", "Recording", "find_recordings", "open_recording"]
