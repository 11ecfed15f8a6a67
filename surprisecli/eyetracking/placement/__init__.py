"""The last step: from the screen to the pixels of the stimulus, and the points to score."""
