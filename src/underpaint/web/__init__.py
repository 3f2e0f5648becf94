"""The local page. It keeps nothing: each request brings its own photo, and all stays in memory."""
