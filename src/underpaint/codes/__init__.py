"""Error-correcting codes: bits in, bits out.

Throughout the package a log-likelihood ratio (LLR) is log P(1)/P(0), like an extractor's logit.
"""
