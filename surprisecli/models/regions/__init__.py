"""The salient region detector of Kadir and Brady, with surprise or entropy as its measure."""

from surprisecli.models.regions.detector import MAX_PIXELS, Measure, Regions, detect_regions

__all__ = ["MAX_PIXELS", "Measure", "Regions", "detect_regions"]
