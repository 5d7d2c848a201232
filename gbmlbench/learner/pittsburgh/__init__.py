"""Pittsburgh learning: the settings, and the loops over decision lists."""
