"""What each command does to one input: read it, run a model, write the outputs."""
