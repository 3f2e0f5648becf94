"""Random bytes recovered from a saved PNG, per pixel of 256x256 centre crops.

python -m benchmarks.capacity [METHOD ...] measures those, and keeps the other methods' rows.
"""

import json
import sys

from benchmarks.common import RESULTS, folder, record, shown
from underpaint.lab.evaluation import Subject, evaluate

DATA_SETS = ("coco", "kodak", "div2k", "bossbase")
FLOORS = {
    "chat-gan": (46.42, 36.93),
    "chat-gan-phase": (46.42, 36.93),
    "afhs-gan": (36.93, 33),
    "hill": (),
}
CURVES = {
    "chat-gan": (51, 41.5),
    "chat-gan-phase": (58, 55, 53, 51, 43, 40),
    "afhs-gan": (41.5,),
    "hill": (58, 55, 52.5, 50),
}
"""More floors for COCO, to draw the curves."""


def measure(data_set: str, method: str, floor: float) -> dict:
    subject, photos = Subject(method, min_psnr=floor), folder(f"val/{data_set}")
    [result] = evaluate([subject], [photos], vgg=False, inception=False)["results"]
    means = {name: figures["mean"] for name, figures in result["measures"].items()}
    row = {
        "data": data_set,
        "photos": len(result["photos"]),
        "method": method,
        "floor": floor,
        "mean_bpp": means["delivered_bpp"],
        "worst_bpp": min(row["measures"]["delivered_bpp"] for row in result["photos"]),
        "mean_psnr": means["delivered_psnr"],
    }
    if "bound_bpp" in means:
        row["share_of_bound"] = means["delivered_bpp"] / means["bound_bpp"]
    return row


if __name__ == "__main__":
    for method in sys.argv[1:] or FLOORS:
        jobs = [(data_set, floor) for data_set in DATA_SETS for floor in FLOORS[method]]
        jobs += [("coco", floor) for floor in CURVES[method]]
        rows = [shown(measure(data_set, method, floor)) for data_set, floor in jobs]
        kept = json.loads((RESULTS / "capacity.json").read_text())["results"]
        record("capacity", [row for row in kept if row["method"] != method] + rows)
