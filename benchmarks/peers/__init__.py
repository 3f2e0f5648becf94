"""Underpaint beside other tools, in the same run. `make peers` installs them."""
