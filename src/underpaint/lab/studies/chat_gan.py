"""The experiments of the CHAT-GAN paper, with the figures that it printed."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from underpaint.lab.studies.design import Claim, Study, Variant, above, below, falling

_FOUR = ("psnr", "ssim", "vgg", "accuracy")
_CAPACITIES = ("effective_bpp", "shannon_bpp", "delivered_bpp")
_BASELINE = (46.42, 0.9943, 14.82, 99.07)
_NAMES = {"hidden": "HiDDeN", "steganogan": "SteganoGAN", "abdh": "ABDH", "chat-gan": "CHAT-GAN"}
DEPTHS = (1, 2, 3)
_PSNR = (46.42, 43.17, 41.84, 38.92, 36.93)
"""Of CHAT-GAN at depths 1 to 5."""

# PSNR, SSIM, VGG loss, accuracy, Inception Score and effective capacity, at depths 1 to 3.
_ON_COCO = {
    "hidden": [
        (42.07, 0.9876, 585.91, 58.28, 21.68, 0.1656),
        (48.36, 0.9972, 170.92, 50.00, 21.85, 0),
        (44.87, 0.9947, 310.80, 50.00, 21.70, 0),
    ],
    "steganogan": [
        (42.52, 0.9894, 268.50, 97.75, 21.91, 0.9550),
        (39.68, 0.9801, 538.34, 96.46, 21.79, 1.8584),
        (36.45, 0.9650, 2592.68, 91.35, 21.31, 2.4810),
    ],
    "abdh": [
        (43.21, 0.9872, 162.76, 97.50, 21.78, 0.9500),
        (40.62, 0.9762, 217.12, 95.73, 21.79, 1.8292),
        (37.95, 0.9566, 648.31, 94.89, 21.75, 2.6934),
    ],
    "chat-gan": [
        (*_BASELINE, 21.82, 0.9814),
        (43.17, 0.9880, 27.16, 97.46, 21.81, 1.8984),
        (41.84, 0.9832, 47.72, 96.18, 21.85, 2.7708),
    ],
}
_ON_BOSSBASE = {
    "hidden": [
        (42.89, 0.9808, 514.15, 58.24, 10.30, 0.1648),
        (49.47, 0.9956, 168.80, 50.00, 10.31, 0),
        (45.83, 0.9925, 278.99, 49.99, 10.35, 0),
    ],
    "steganogan": [
        (43.08, 0.9825, 225.23, 98.81, 10.35, 0.9762),
        (40.07, 0.9678, 399.48, 96.98, 10.36, 1.8792),
        (37.98, 0.9536, 1587.43, 93.14, 10.24, 2.5884),
    ],
    "abdh": [
        (43.98, 0.9829, 174.77, 97.77, 10.32, 0.9554),
        (40.78, 0.9633, 250.96, 95.91, 10.30, 1.8364),
        (38.49, 0.9394, 772.64, 94.68, 10.30, 2.6808),
    ],
    "chat-gan": [
        (47.27, 0.9920, 17.20, 99.36, 10.33, 0.9872),
        (43.56, 0.9817, 29.71, 98.13, 10.31, 1.9252),
        (42.22, 0.9745, 49.85, 97.18, 10.31, 2.8308),
    ],
}
_steered_study = partial(Study, slow_measures=("vgg", "inception"))


def _baseline(label: str, paper: Sequence[float] = _BASELINE, **keys: Any) -> Variant:
    return Variant(label, "chat-gan", keys, paper, baseline=True)


def _with(label: str, *paper: float, **keys: Any) -> Variant:
    return Variant(label, "chat-gan", keys, paper)


def _weighted(vgg: float, message: int, adversarial: int, *paper: float) -> Variant:
    keys = {"vgg_weight": vgg, "message_weight": message, "adversarial_weight": adversarial}
    label, own = f"1, {vgg}, {message}, {adversarial}", (vgg, message, adversarial) == (1, 100, 1)
    return Variant(label, "chat-gan", keys | {"truncation": 255}, paper, baseline=own)


def _steered(label: str, recipe: str, depth: int, paper: Sequence[float] = ()) -> Variant:
    """Steered to the PSNR that the paper reports for CHAT-GAN, so that accuracy alone decides.

    HiDDeN cannot get there, and keeps its own weights.
    """
    keys: dict[str, Any] = {"depth": depth}
    if recipe != "hidden":
        psnr = _PSNR[depth - 1]
        lighter = round(10 ** ((psnr - _PSNR[0]) / 10), 2)
        keys |= {"target_psnr": psnr, "image_weight": lighter / 10, "easing_share": 0}
        keys |= {"vgg_weight": lighter} if recipe == "chat-gan" else {}
    return Variant(label, recipe, keys, paper, baseline=(recipe, depth) == ("chat-gan", 1))


def _payload(depth: int, *paper: float) -> Variant:
    return _steered(f"{depth} bpp", "chat-gan", depth, paper)


def rival(recipe: str, depth: int, paper: Sequence[float] = ()) -> Variant:
    return _steered(f"{_NAMES[recipe]}, {depth} bpp", recipe, depth, paper)


def _rivalry(title: str, source: str, paper: dict[str, Any], elsewhere: bool) -> Study:
    rows = [rival(recipe, depth, paper[recipe][depth - 1]) for depth in DEPTHS for recipe in paper]
    ahead = [
        (f"CHAT-GAN, {depth} bpp", f"{rival}, {depth} bpp")
        for depth in DEPTHS
        for rival in ("SteganoGAN", "ABDH")
    ]
    claims = [
        Claim(
            "CHAT-GAN reads more bits right than SteganoGAN", "accuracy", ahead[::2], matched=True
        ),
        Claim("CHAT-GAN reads more bits right than ABDH", "accuracy", ahead[1::2], matched=True),
        Claim("CHAT-GAN has a lower VGG loss than both", "vgg", [pair[::-1] for pair in ahead]),
        Claim(
            "HiDDeN reads under 60% of bits right",
            "accuracy",
            above(0.6, *(f"HiDDeN, {depth} bpp" for depth in DEPTHS)),
        ),
    ]
    return _steered_study(
        title, source, (*_FOUR, "inception", *_CAPACITIES), rows, claims, (), elsewhere
    )


def _best(text: str, first: str, *others: str) -> list[Claim]:
    return [
        Claim(f"{text} PSNR", "psnr", above(first, *others)),
        Claim(f"{text} accuracy", "accuracy", above(first, *others)),
    ]


STUDIES = {
    "loss-weights": Study(
        "Loss weights: image, VGG, message, adversarial",
        "CHAT-GAN, Table II, which has no truncation",
        _FOUR,
        [
            _weighted(1, 100, 1, 46.19, 0.9942, 15.20, 99.10),
            _weighted(1, 1000, 1, 43.71, 0.9910, 24.34, 99.71),
            _weighted(0.1, 100, 1, 45.97, 0.9940, 17.92, 99.76),
            _weighted(1, 100, 100, 46.48, 0.9944, 14.54, 99.03),
            _weighted(0.1, 100, 100, 45.09, 0.9933, 24.80, 99.43),
            _weighted(1, 10, 1),
        ],
        [
            Claim(
                "A message weight of 1,000 costs PSNR", "psnr", [("1, 1, 100, 1", "1, 1, 1000, 1")]
            ),
            Claim(
                "A message weight of 1,000 raises accuracy",
                "accuracy",
                [("1, 1, 1000, 1", "1, 1, 100, 1")],
            ),
            Claim("A lower VGG weight costs PSNR", "psnr", [("1, 1, 100, 1", "1, 0.1, 100, 1")]),
            Claim(
                "A lower VGG weight raises accuracy",
                "accuracy",
                [("1, 0.1, 100, 1", "1, 1, 100, 1")],
            ),
            Claim(
                "A higher adversarial weight raises PSNR",
                "psnr",
                [("1, 1, 100, 100", "1, 1, 100, 1")],
            ),
            Claim(
                "At a message weight of 10 nothing is learned", "accuracy", [(0.55, "1, 1, 10, 1")]
            ),
        ],
    ),
    "truncation": Study(
        "Truncation",
        "CHAT-GAN, Table III",
        _FOUR,
        [
            _with("1", 50.83, 0.9972, 10.10, 91.39, truncation=1),
            _with("5", 46.69, 0.9945, 14.22, 98.75, truncation=5),
            _baseline("10"),
            _with("None", 46.19, 0.9942, 15.20, 99.10, truncation=255),
        ],
        [
            Claim("Tighter truncation raises PSNR", "psnr", falling("1", "5", "10", "None")),
            Claim("Tighter truncation costs accuracy", "accuracy", falling("None", "10", "5", "1")),
        ],
    ),
    "ablation": Study(
        "Without attention or the discriminator",
        "CHAT-GAN, Table IV",
        _FOUR,
        [
            _baseline("CHAT-GAN"),
            _with("No attention", 45.37, 0.9924, 16.29, 98.68, attention="none"),
            _with("No discriminator", 46.08, 0.9937, 14.91, 98.79, discriminator="none"),
        ],
        [
            *_best("Attention raises", "CHAT-GAN", "No attention"),
            *_best("The discriminator raises", "CHAT-GAN", "No discriminator"),
        ],
    ),
    "attention": Study(
        "Attention modules",
        "CHAT-GAN, Table V, with FcaNet and AFcaNet added",
        (*_FOUR, "parameters"),
        [
            _baseline("CHAT-GAN's"),
            _with("SE", 46.13, 0.9939, 15.98, 99.03, attention="se"),
            _with("GSoP", 46.27, 0.9936, 16.02, 99.00, attention="gsop"),
            _with("ECA", 46.22, 0.9942, 15.74, 99.01, attention="eca"),
            _with("FcaNet", attention="fca"),
            _with("AFcaNet", attention="afca"),
        ],
        _best("CHAT-GAN's beats SE, GSoP and ECA in", "CHAT-GAN's", "SE", "GSoP", "ECA"),
    ),
    "discriminators": Study(
        "Discriminators",
        "CHAT-GAN, Table VI",
        (*_FOUR, "discriminator_parameters", "discriminator_multiply_adds"),
        [
            _baseline("XuNet", (*_BASELINE, 15, 0.100)),
            _with("YeNet", 46.13, 0.9942, 14.81, 99.07, 109, 1.932, discriminator="yenet"),
            _with("SRNet", 46.32, 0.9942, 14.56, 99.08, 4778, 5.340, discriminator="srnet"),
            _with("Critic", 46.25, 0.9943, 14.50, 99.03, 20, 1.259, discriminator="critic"),
        ],
        [
            Claim(
                f"They differ little in {words}",
                name,
                above("XuNet", "YeNet", "SRNet", "Critic"),
                True,
            )
            for name, words in (("psnr", "PSNR"), ("accuracy", "accuracy"))
        ],
    ),
    "payloads": _steered_study(
        "Payloads",
        "CHAT-GAN, Table VII, each trained to the paper's PSNR",
        (*_FOUR, *_CAPACITIES),
        [
            _payload(1, *_BASELINE, 0.9814),
            _payload(2, 43.17, 0.9880, 27.16, 97.46, 1.8984),
            _payload(3, 41.84, 0.9832, 47.72, 96.18, 2.7708),
            _payload(4, 38.92, 0.9668, 232.74, 94.56, 3.5648),
            _payload(5, 36.93, 0.9458, 441.66, 92.36, 4.2360),
        ],
        [
            Claim(
                "Accuracy falls with the payload",
                "accuracy",
                falling(*(f"{n} bpp" for n in range(1, 6))),
            ),
            Claim("With error correction, over 4 bpp come back", "delivered_bpp", [("5 bpp", 4)]),
        ],
    ),
    "rivals": _rivalry(
        "The rivals",
        "CHAT-GAN, Table VIII, all but HiDDeN trained to one PSNR",
        _ON_COCO,
        elsewhere=False,
    ),
    "data-sets": _rivalry(
        "Other photos",
        "CHAT-GAN, Table X, which is on colour BOSSBase; the rivals' runs again",
        _ON_BOSSBASE,
        elsewhere=True,
    ),
    "biased-messages": Study(
        "Biased messages",
        "CHAT-GAN, Table XI",
        _FOUR,
        [
            Variant("No ones", "chat-gan", {}, (48.58, 0.9963, 12.39, 41.32), ones=0),
            Variant("25% ones", "chat-gan", {}, (46.03, 0.9937, 16.37, 96.43), ones=0.25),
            _baseline("50% ones"),
            Variant("75% ones", "chat-gan", {}, (46.47, 0.9943, 15.29, 96.55), ones=0.75),
            Variant("All ones", "chat-gan", {}, (48.97, 0.9965, 11.11, 60.19), ones=1),
            Variant("Varied", "chat-gan", {}, (46.43, 0.9943, 14.81, 99.07), ones="varied"),
        ],
        [
            Claim(
                "Bias costs accuracy",
                "accuracy",
                falling("50% ones", "25% ones", "No ones")
                + falling("50% ones", "75% ones", "All ones"),
            ),
            Claim(
                "A constant message raises PSNR", "psnr", below("50% ones", "No ones", "All ones")
            ),
            Claim(
                "A chance of its own for each bit costs nothing",
                "accuracy",
                [("50% ones", "Varied")],
                alike=True,
            ),
        ],
    ),
    "cost": _steered_study(
        "Cost",
        "CHAT-GAN, Table XII",
        ("patch_multiply_adds", "parameters"),
        [
            rival("hidden", 1, (172.64, 737.80)),
            rival("steganogan", 1, (15.83, 61.66)),
            rival("abdh", 1, (6047.91, 24944.86)),
            rival("chat-gan", 1, (15.89, 62.43)),
        ],
        [
            Claim(
                "CHAT-GAN takes fewer operations than HiDDeN and ABDH",
                "patch_multiply_adds",
                below("CHAT-GAN, 1 bpp", "HiDDeN, 1 bpp", "ABDH, 1 bpp"),
            )
        ],
    ),
    "convergence": Study(
        "Convergence",
        "CHAT-GAN, Fig. 2, with a run that has no attention",
        ("psnr", "accuracy"),
        [_baseline("CHAT-GAN", ()), _with("No attention", attention="none")],
        figures=["curve"],
    ),
    "differences": _steered_study(
        "Difference pictures",
        "CHAT-GAN, Figs. 3 and 4",
        ("psnr", "ssim"),
        [*(rival(recipe, 1) for recipe in _NAMES), rival("chat-gan", 5)],
        figures=["example"],
    ),
}
