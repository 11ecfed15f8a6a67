"""Bayesian beliefs and their surprise, on arrays of any shape. Nothing here knows of pictures."""
