"""Signal processing: pure functions over arrays, with time on the last axis."""
