"""Michigan classifier systems: the settings, the steps of a trial, and the loops over them."""
