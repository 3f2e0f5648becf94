"""The methods that put bytes into pixels. They see arrays, and never files or terminals."""
