"""The methods that change whole numbers, pixels or JPEG coefficients, and share one layout.

Their salt and header are syndromes, which every photo has. So without the key, nothing tells a
photo with a message from one without, and `reveal` spends one Argon2id on all of them.
"""
