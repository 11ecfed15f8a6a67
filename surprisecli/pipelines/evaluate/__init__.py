"""`surprise evaluate`: pair the files, read all gaze, score each stimulus, and write the result."""
