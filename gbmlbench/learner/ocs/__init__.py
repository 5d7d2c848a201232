"""The organizational classifier system: its population and its loop."""
