"""Running a job on many inputs, in this process, in workers or on a cluster."""
