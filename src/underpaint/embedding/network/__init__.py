"""Hiding with a generator and an extractor, on tiles, under an LDPC code."""
