"""`chat-gan-phase`: a lattice code carries the bits, and networks choose how many lie where."""
