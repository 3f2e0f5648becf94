"""The networks, each defined once. `catalogue` builds the ones that a recipe names.

Pixels are (batch, channels, height, width) in grey levels, 0 to 255. Bits are (batch, depth,
height, width), each -1 or +1.

    generator(cover, bits) -> the residual, in grey levels
    extractor(stego)       -> logits, log P(1)/P(0), shaped like the bits
    discriminator(pixels)  -> a score for each photo, high for a stego photo
"""
