"""Where each channel lies among the 72 feature maps. Each feature has six scale pairs in a row."""

CHANNEL_MAPS = {
    "intensity": slice(0, 6),
    "color": slice(6, 18),
    "orientation": slice(18, 42),
    "flicker": slice(42, 48),
    "motion": slice(48, 72),
}
CHANNELS = tuple(CHANNEL_MAPS)
CHANNEL_SIZES = tuple(maps.stop - maps.start for maps in CHANNEL_MAPS.values())
STATIC_CHANNELS = CHANNELS[:3]
"""The channels that need no earlier frame. Their maps come first."""
N_MAPS = 72
N_STATIC_MAPS = CHANNEL_MAPS["flicker"].start
