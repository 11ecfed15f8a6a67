"""Reading and writing video, image, NPZ and CSV files."""
