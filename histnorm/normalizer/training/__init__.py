"""From pairs and unlabelled text to a model."""
