"""Running work side by side: on threads, in worker processes, or on a Dask cluster."""
