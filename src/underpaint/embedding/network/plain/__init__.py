"""The papers' networks, in which a generator draws the changes and an extractor reads them."""
