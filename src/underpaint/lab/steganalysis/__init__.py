"""Training detectors, and measuring how often they err."""
