"""JPEG files as quantised DCT coefficients, rewritten as their own encoder would (ITU-T T.81)."""
