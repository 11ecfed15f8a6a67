"""The science. Models take arrays, return arrays and open no files."""
