"""The CHAT-GAN paper's steganalysis, with the detection errors that it printed."""

from dataclasses import replace
from functools import partial

from underpaint.lab.studies.chat_gan import DEPTHS, rival
from underpaint.lab.studies.design import Claim, Study, Variant, above

_ERRORS = ("scrmq1_error", "wisernet_error")
_study = partial(Study, detectors=("scrmq1", "wisernet"))

# By SCRMQ1 and by WISERNet, at depths 1 to 3.
_ON_COCO = {
    "hidden": [(0.0003, 0.0002), (0.0108, 0.0205), (0.0034, 0.0105)],
    "steganogan": [(0.0005, 0.0008), (0.0002, 0.0004), (0, 0)],
    "abdh": [(0.0006, 0.0005), (0.0003, 0.0004), (0, 0)],
    "chat-gan": [(0.0027, 0.0024), (0.0025, 0.0012), (0.0015, 0.0010)],
}
_ON_BOSSBASE = {
    "hidden": [(0.0617, 0.0255), (0.1785, 0.1865), (0.1490, 0.1049)],
    "steganogan": [(0.0376, 0.0489), (0.0412, 0.0375), (0.0194, 0.0261)],
    "abdh": [(0.0417, 0.0167), (0.0247, 0.0100), (0.0137, 0.0020)],
    "chat-gan": [(0.0890, 0.0787), (0.0511, 0.0455), (0.0323, 0.0266)],
}
_CLASSICAL = {
    "HILL-ACMP": ("hill", 0.2869, 0.1908, 58.76, 0.9998),
    "MiPOD-ACMP": ("mipod", 0.2743, 0.1800, 59.17, 0.9998),
    "UT-6HPF-GAN": ("ut-gan", 0.2172, 0.1668, 59.55, 0.9998),
}
_KNOWN, _SEED, _TRUNCATION = (
    f"CHAT-GAN, {what}" for what in ("model known", "seed unknown", "truncation unknown")
)


def _rivals(
    title: str, source: str, paper: dict[str, list[tuple[float, float]]], elsewhere: bool
) -> Study:
    rows = [rival(recipe, depth, paper[recipe][depth - 1]) for depth in DEPTHS for recipe in paper]
    ahead = [
        (f"CHAT-GAN, {n} bpp", f"{other}, {n} bpp")
        for n in DEPTHS
        for other in ("SteganoGAN", "ABDH")
    ]
    claims = [
        Claim(
            "SCRMQ1 errs on under a fifth of any network's photos",
            _ERRORS[0],
            above(0.2, *(row.label for row in rows)),
        ),
        Claim("CHAT-GAN is harder for SCRMQ1 than SteganoGAN and ABDH", _ERRORS[0], ahead),
        Claim("CHAT-GAN is harder for WISERNet than they are", _ERRORS[1], ahead),
    ]
    return _study(title, source, (*_ERRORS, "psnr"), rows, claims, elsewhere=elsewhere)


def _chat_gan(label: str, *errors: float, **analyst: float) -> Variant:
    return replace(rival("chat-gan", 1, (*errors, 46.42, 0.9943)), label=label, analyst=analyst)


STUDIES = {
    "detection": _rivals("Detecting the networks", "CHAT-GAN, Table VIII", _ON_COCO, False),
    "secret-models": _study(
        "Classical methods, and the model as a key",
        "CHAT-GAN, Table IX, at 1 bpp, with real messages where it simulated them",
        (*_ERRORS, "psnr", "ssim"),
        [
            *(
                Variant(label, method, paper=paper, bpp=1)
                for label, (method, *paper) in _CLASSICAL.items()
            ),
            _chat_gan(_KNOWN, 0.0027, 0.0024),
            _chat_gan(_SEED, 0.0575, 0.0727, seed=1),
            _chat_gan(_TRUNCATION, 0.4215, 0.4924, seed=1, truncation=5),
        ],
        [
            claim
            for name, detector in zip(_ERRORS, ("SCRMQ1", "WISERNet"), strict=True)
            for claim in (
                Claim(f"A secret seed hinders {detector}", name, [(_SEED, _KNOWN)]),
                Claim(
                    f"A secret truncation hinders {detector} more than classical methods do",
                    name,
                    above(_TRUNCATION, *_CLASSICAL),
                ),
            )
        ],
    ),
    "detection-elsewhere": _rivals(
        "Detecting on other photos",
        "CHAT-GAN, Table X, which is on colour BOSSBase; the same detectors",
        _ON_BOSSBASE,
        True,
    ),
}
