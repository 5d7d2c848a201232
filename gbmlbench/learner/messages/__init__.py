"""Holland's classifier system, whose rules talk to each other through a message list."""
