"""From an eye tracker's file to the points that a model is scored on.

`read.read_gaze` gives a file's trials, and `points.gaze_points` the points for one stimulus.
"""
