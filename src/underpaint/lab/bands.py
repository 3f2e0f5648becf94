"""The bands into which FcaNet and AFHS-GAN cut the DCT's spectrum."""

BANDS = 7
"""Along each axis."""
