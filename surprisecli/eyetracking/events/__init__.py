"""The third step: the saccades and fixations of a trial."""
