"""From the config to finished runs."""
