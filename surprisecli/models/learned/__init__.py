"""A small trained readout that predicts where people look. docs/gaze-model.md is its card."""
