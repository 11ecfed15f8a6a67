"""The salient region detector of Kadir and Brady, with surprise or entropy as its measure."""

from surprisecli.models.regions.detector import Measure, Regions, detect_regions

__all__ = ["Measure", "Regions", "detect_regions"]
