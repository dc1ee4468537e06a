"""How well a model does on labelled recordings. `metrics` is the place to start."""
