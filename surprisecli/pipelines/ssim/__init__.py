"""`surprise ssim-weight`: two stills, two clips, or a table of pairs."""
