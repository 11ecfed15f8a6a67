"""SSIM, and its weighting by where a viewer looks."""
