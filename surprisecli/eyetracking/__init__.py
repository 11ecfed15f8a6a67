"""From an eye tracker's file to the points that a model is scored on, in four steps.

`formats` parses a file, `trials` cuts it into trials, `events` finds their saccades and fixations,
and `placement` puts those on a stimulus. A step imports only from the steps before it.
`read.read_gaze` takes the first two steps, and `placement.points.gaze_points` the rest.
"""
