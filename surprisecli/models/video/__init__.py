"""The models of moving pictures: Itti and Baldi's surprise, and its baselines."""
