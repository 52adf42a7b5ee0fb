"""The normalizers. `base` has their interface, and `histnorm.registry` their names."""
