"""What each measure is called, and how its values are written."""

from typing import NamedTuple

from underpaint.photos.services import SERVICES


class Measure(NamedTuple):
    title: str
    format: str
    meaning: str
    unit: float = 1

    def text(self, value: float) -> str:
        return format(value / self.unit, self.format)


MEASURES = {
    "psnr": Measure("PSNR, dB", ".2f", "Of the stego photo, rounded to 8 bits."),
    "ssim": Measure("SSIM", ".4f", "With an 11x11 Gaussian window."),
    "vgg": Measure(
        "VGG loss", ".2f", "The distance between VGG-16 features, on a scale of our own."
    ),
    "inception": Measure(
        "Inception Score", ".2f", "Over all photos as one split. It grows with their number."
    ),
    "sent_bpp": Measure("Sent, bpp", ".2f", "Bare bits per pixel, before error correction."),
    "accuracy": Measure("Accuracy, %", ".2f", "The bare bits that read right.", 0.01),
    "effective_bpp": Measure(
        "Papers' capacity, bpp", ".3f", "Sent x (2 x accuracy - 1), which no code can reach."
    ),
    "shannon_bpp": Measure(
        "Shannon limit, bpp", ".3f", "The most that any code gets from hard decisions."
    ),
    "bound_bpp": Measure(
        "Soft bound, bpp", ".3f", "What an ideal code would get from the extractor's logits."
    ),
    "delivered_bpp": Measure(
        "Delivered, bpp", ".3f", "Random bytes recovered exactly from a saved file, per pixel."
    ),
    "delivered_bytes": Measure("Delivered, bytes", ",.0f", "The same, per photo."),
    "delivered_psnr": Measure("Its PSNR, dB", ".2f", "Of the photo that delivered them."),
    **{
        f"survived_{name}": Measure(
            f"Through {name}, %",
            ".0f",
            "Of the messages that fitted, those that came back from a simulation of that service.",
            0.01,
        )
        for name in SERVICES
    },
    "low_band_share": Measure(
        "Lowest band, %",
        ".2f",
        "The residual's energy in the lowest of 49 DCT bands. White noise has 2.1%.",
        0.01,
    ),
    "parameters": Measure("Parameters, thousands", ",.1f", "Of generator and extractor.", 1e3),
    "flops": Measure("GFLOPs", ",.2f", "One pass of each network; a multiply-add is two.", 1e9),
    "generator_seconds": Measure(
        "Generator, ms", ",.1f", "One pass, on all the CPU's cores.", 1e-3
    ),
    "hide_seconds": Measure(
        "Hide, ms", ",.0f", "Planning, coding, hiding, reading back and saving; no password.", 1e-3
    ),
    "reveal_seconds": Measure("Reveal, ms", ",.0f", "From the file to the message.", 1e-3),
    **{
        f"{name}_error": Measure(
            f"{title} error",
            ".3f",
            f"Half the sum of false alarms and misses, by {how}. A guess has 0.5.",
        )
        for name, title, how in (
            ("scrmq1", "SCRMQ1", "the colour rich model and an ensemble of discriminants"),
            ("dctr", "DCTR", "features of JPEG coefficients and an ensemble of discriminants"),
            ("wisernet", "WISERNet", "that network"),
            ("xunet", "XuNet", "that network"),
            ("yenet", "YeNet", "that network"),
            ("srnet", "SRNet", "that network"),
        )
    },
    "patch_multiply_adds": Measure(
        "Multiply-adds, millions", ",.2f", "Of generator and extractor, per 16x16 pixels.", 1e6
    ),
    "discriminator_parameters": Measure(
        "Its parameters, thousands", ",.0f", "Of the discriminator.", 1e3
    ),
    "discriminator_multiply_adds": Measure(
        "Its multiply-adds, billions", ".3f", "Of the discriminator, at 256x256.", 1e9
    ),
    "high_band_weight": Measure(
        "High bands' weight",
        ".2f",
        "In the encoder's last AFcaNet: the mean size of the 15 highest bands' weights, over that "
        "of the other 33 above the lowest.",
    ),
}
