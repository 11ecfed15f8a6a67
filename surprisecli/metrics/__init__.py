"""Measures of how well a model agrees with ground truth. They open no files."""
