"""The limits and defaults that docs/usage.md states."""

MIN_PSNR = 40.0
MAX_PIXELS = 1 << 28
MAX_PHOTO_BYTES = 2 << 30
MAX_MESSAGE_BYTES = 512 << 20
MAX_ALBUM_PHOTOS = 255
MAX_UPLOAD_BYTES = 768 << 20
