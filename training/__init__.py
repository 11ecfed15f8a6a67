"""Rebuilds and cross-validates the gaze model's weights. See docs/gaze-model.md."""
