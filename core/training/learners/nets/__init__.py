"""The neural networks: the only code that needs PyTorch."""
