"""Trained models: the file format, running them, and the ones that ship."""
