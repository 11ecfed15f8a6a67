"""The first step: parsing each tracker's files into samples, events and messages."""
