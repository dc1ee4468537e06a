"""The alarm decision: pure functions of rows and events, in the rows' own time."""
