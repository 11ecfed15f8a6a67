"""The names of the models and their maps, apart from the code so that `--help` stays light."""

MODELS = ("surprise", "saliency", "entropy", "center", "gaze")
CHANNELS = ("intensity", "color", "orientation", "flicker", "motion")
PARTS = ("temporal", "spatial")
VIEWS = ("map", "overlay", "side-by-side", "channels")
