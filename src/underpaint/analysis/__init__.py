"""Steganalysis without torch: features, the classifier, and the shipped detectors."""
