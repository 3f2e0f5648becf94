"""Hide a real text in a photo with CHAT-GAN, reveal it, and draw the difference, into demo/."""

import sys
from pathlib import Path
from pydoc_data.topics import topics

import underpaint

COVER = Path(__file__).parent / "photos" / "coffee.png"
PASSWORD = "correct horse battery staple"

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "demo")
folder.mkdir(exist_ok=True)

# A chapter of the language reference, which comes with every Python.
text = topics["specialnames"].encode()
(folder / "message.txt").write_bytes(text)

stego = underpaint.hide(COVER, text, password=PASSWORD, name="message.txt", method="chat-gan")
stego.save(folder / "stego.png", force=True)
print(f"Hid {len(text):,} bytes of text in {folder / 'stego.png'}, at {stego.psnr:.2f} dB.")
print(f"The password is: {PASSWORD}")

message = underpaint.reveal(folder / "stego.png", password=PASSWORD)
(folder / "revealed.txt").write_bytes(message.data)
if message.data != text:
    sys.exit("The revealed text differs.")
print(f"Revealed {folder / 'revealed.txt'}: identical.")

underpaint.compare(COVER, folder / "stego.png").picture().save(folder / "comparison.png")
print(f"Cover, stego and magnified difference: {folder / 'comparison.png'}")
