"""What the PyTorch systems have in common."""
