"""The output formats. Each one escapes text in its own way, and computes nothing."""
