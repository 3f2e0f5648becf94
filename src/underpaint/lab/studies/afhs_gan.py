"""The experiments of the AFHS-GAN paper. Of its figures, only those in its prose are known."""

from functools import partial
from typing import Any

from underpaint.lab.studies.design import Claim, Study, Variant, above

_DEPTH = 6
"""Of the baseline. The paper's best RS-BPP, 5.22, needs at least this."""
_DEPTHS = range(1, 9)
_MEASURES = ("psnr", "ssim", "accuracy", "effective_bpp", "shannon_bpp", "delivered_bpp")

_study = partial(Study, slow_measures=())


def _afhs(label: str, **keys: Any) -> Variant:
    keys = {"depth": _DEPTH} | keys
    return Variant(label, "afhs-gan", keys, baseline=keys == {"depth": _DEPTH})


def _placed(label: str, encoder: list[int], decoder: list[int]) -> Variant:
    return _afhs(label, generator_attention=encoder, extractor_attention=decoder)


def _steganogan(label: str, depth: int = _DEPTH) -> Variant:
    return Variant(label, "steganogan", {"depth": depth})


_AHEAD = [(f"AFHS-GAN, depth {depth}", f"SteganoGAN, depth {depth}") for depth in _DEPTHS]
_AFHS_GANS, _STEGANOGANS = zip(*_AHEAD, strict=True)
_FEWER = {
    "None": ([], []),
    "3: the encoder's": ([1, 2, 3], []),
    "6: the decoder's": ([], [1, 2, 3, 4, 5, 6]),
    "2: after each first block": ([1], [1]),
    "2: after each last block": ([3], [6]),
}

STUDIES = {
    "depths": _study(
        "Depths 1 to 8",
        "AFHS-GAN, Table 1 and Figs. 10 and 11",
        _MEASURES,
        [
            *(_afhs(f"AFHS-GAN, depth {depth}", depth=depth) for depth in _DEPTHS),
            *(_steganogan(f"SteganoGAN, depth {depth}", depth) for depth in _DEPTHS),
        ],
        [
            Claim(
                "AFHS-GAN reads more bits right than SteganoGAN at each depth", "accuracy", _AHEAD
            ),
            Claim("AFHS-GAN has the higher PSNR at depths 1 to 6", "psnr", _AHEAD[:6]),
            Claim("AFHS-GAN's best RS-BPP reaches 5.22", "effective_bpp", [(_AFHS_GANS, 5.22)]),
            Claim("SteganoGAN's best stays under 3.42", "effective_bpp", [(3.42, _STEGANOGANS)]),
        ],
        ["depths"],
    ),
    "frequency-weights": _study(
        "AFcaNet's weights",
        "AFHS-GAN, Figs. 5 and 6",
        ("high_band_weight",),
        [_afhs("AFHS-GAN")],
        [
            Claim(
                "The encoder's last AFcaNet all but ignores the high bands: under half the weight",
                "high_band_weight",
                [(0.5, "AFHS-GAN")],
            )
        ],
        ["frequency_weights"],
    ),
    "spectra": _study(
        "The spectra of residuals",
        "AFHS-GAN, Figs. 1 and 7 to 9",
        ("psnr", "low_band_share"),
        [
            *(_steganogan("SteganoGAN, depth 1", 1), _steganogan("SteganoGAN, depth 6")),
            *(_afhs("AFHS-GAN, depth 1", depth=1), _afhs("AFHS-GAN, depth 6")),
            Variant("F5, 0.1 bpp", "f5", bpp=0.1),
        ],
        [
            Claim(
                "SteganoGAN's changes gather in the lowest band, more than white noise would",
                "low_band_share",
                [(f"SteganoGAN, depth {depth}", 1 / 49) for depth in (1, _DEPTH)],
            ),
            Claim(
                "AFHS-GAN puts less there than SteganoGAN",
                "low_band_share",
                [_AHEAD[depth - 1][::-1] for depth in (1, _DEPTH)],
            ),
            Claim(
                "F5's changes favour the lowest band too",
                "low_band_share",
                [("F5, 0.1 bpp", 1 / 49)],
            ),
        ],
        ["spectrum"],
    ),
    "placement": _study(
        "The number and place of AFcaNets",
        "AFHS-GAN, section 1, which gives no table; at depth 6",
        _MEASURES,
        [_afhs("9: all"), *(_placed(label, *blocks) for label, blocks in _FEWER.items())],
        [
            Claim("All nine give the highest PSNR", "psnr", above("9: all", *_FEWER)),
            Claim("All nine give the highest accuracy", "accuracy", above("9: all", *_FEWER)),
        ],
    ),
    "low-frequency": _study(
        "The low-frequency loss",
        "AFHS-GAN, section 2.5, which gives no table; at depth 6",
        ("psnr", "ssim", "accuracy", "delivered_bpp", "low_band_share"),
        [
            _afhs("Without", low_frequency_weight=0),
            _afhs("With"),
            _afhs("Ten times as much", low_frequency_weight=10),
        ],
        [
            Claim(
                "The loss moves changes out of the lowest band",
                "low_band_share",
                [("Without", "With")],
            ),
            Claim("The loss raises PSNR", "psnr", [("With", "Without")]),
            Claim("The loss raises SSIM", "ssim", [("With", "Without")]),
        ],
        ["spectrum"],
    ),
}
