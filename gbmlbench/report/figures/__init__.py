"""The figures. Each function takes numbers that are already computed, and returns a drawing."""
