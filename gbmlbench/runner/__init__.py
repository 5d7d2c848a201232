"""Do a suite's runs under Ray. Ray itself is imported only once there is something to run."""
