"""The names that mark clips and still images."""

STREAM = "pipe:"
"""The input that is a video stream on stdin."""

# fmt: off
VIDEO_SUFFIXES = frozenset({
    ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".mpg", ".mpeg",
    ".ts", ".mts", ".m2ts", ".mxf", ".ogv", ".3gp", ".dv", ".vob", ".y4m", ".nut", ".gif",
    ".h264", ".264", ".h265", ".265", ".hevc",
})
IMAGE_SUFFIXES = frozenset({
    ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".avif", ".jp2",
    ".ppm", ".pgm", ".pbm", ".pnm",
})
# fmt: on
