"""Recordings on disk, whatever their format, as frames of samples."""

from bearingwatch.recordings.choice import ChannelChoice
from bearingwatch.recordings.formats import find_recordings
from bearingwatch.recordings.recording import Recording, open_recording

__all__ = ["ChannelChoice", "Recording", "find_recordings", "open_recording"]
