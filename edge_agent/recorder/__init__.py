"""`record`: a sensor's frames, from its input or from the broker, saved as recordings."""
