"""The one list of models. It names their classes, so that `--help` need not load them."""

import pkgutil
from typing import Any

from surprisecli.errors import CallError

MODELS = {
    "surprise": "video.surprise:SurpriseModel",
    "paper": "video.surprise:PaperModel",
    "saliency": "video.baselines:SaliencyModel",
    "entropy": "video.baselines:EntropyModel",
    "center": "video.baselines:CenterModel",
    "gaze": "learned.model:GazeModel",
}


def model_class(name: str) -> Any:
    """The subclass of `Model` that has this name."""
    if name not in MODELS:
        raise CallError(f"there is no model {name!r}; choose from {', '.join(MODELS)}")
    return pkgutil.resolve_name(f"{__package__}.{MODELS[name]}")


def still_model(name: str) -> Any:
    """The same, for a still image."""
    if not (model := model_class(name)).suits_stills:
        raise CallError(f"the model {name} is for clips; choose another --model for a still")
    return model
