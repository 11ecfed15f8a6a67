"""The public function behind each command: read the input, run a model, write the outputs."""
