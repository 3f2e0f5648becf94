"""blind-watermark as a command, for its own environment: COVER MESSAGE STEGO, or BYTES STEGO."""

import sys

import blind_watermark
import numpy as np

blind_watermark.bw_notes.close()
peer = blind_watermark.WaterMark(password_img=1, password_wm=1)
if len(sys.argv) == 4:
    peer.read_img(sys.argv[1])
    peer.read_wm(np.unpackbits(np.fromfile(sys.argv[2], np.uint8)).astype(bool), mode="bit")
    peer.embed(sys.argv[3])
else:
    bits = peer.extract(sys.argv[2], wm_shape=8 * int(sys.argv[1]), mode="bit")
    sys.stdout.buffer.write(np.packbits(np.asarray(bits) >= 0.5).tobytes())
