"""Attention in still images: spatial surprise, other models' maps, and fixations."""
