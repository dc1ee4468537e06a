"""The velocity zones of ISO 10816-3."""

# The A/B, B/C and C/D limits. "Medium" is from 15 to 300 kW (group 2), "large" above (group 1).
ZONE_LIMITS_MM_S = {
    "medium_rigid": (1.4, 2.8, 4.5),
    "medium_flexible": (2.3, 4.5, 7.1),
    "large_rigid": (2.3, 4.5, 7.1),
    "large_flexible": (3.5, 7.1, 11.0),
}
