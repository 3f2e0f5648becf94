"""Reading, writing and measuring photos."""
