"""What every part of bearingwatch shares: frames, recordings, bearings, settings, the store."""
