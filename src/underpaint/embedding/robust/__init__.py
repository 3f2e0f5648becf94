"""The method whose messages survive being shrunk and saved again as JPEG."""
