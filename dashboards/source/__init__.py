"""The dashboards and rules as code. It needs the `dev` extra, and nothing at run time loads it."""
