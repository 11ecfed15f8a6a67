"""Pictures of results: views of a map, plots and sheets."""
