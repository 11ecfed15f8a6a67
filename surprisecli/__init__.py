"""Find what is surprising in video and images, by Bayesian surprise."""
