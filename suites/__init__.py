"""Built-in suites: each TOML file here runs by its name."""
