"""Keys, compression and encryption: bytes in, bytes out."""
