"""The surprising events of a long clip.

`moments` sums the clip up four times a second, `grouping` joins moments into events, and
`budget` chooses what to keep.
"""
