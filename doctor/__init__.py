"""`bearingwatch doctor`. It looks into every other package, and none imports it."""
