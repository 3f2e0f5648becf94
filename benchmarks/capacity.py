"""Random bytes recovered from a saved PNG, per pixel of 256x256 centre crops."""

from itertools import product

from benchmarks.common import NETWORKS, folder, record, shown
from underpaint.lab.evaluation import Subject, evaluate

DATA_SETS = ("coco", "kodak", "div2k", "bossbase")
FLOORS = {"afhs-gan": (36.93, 33)}
CHAT_GAN_FLOORS = (46.42, 36.93)


def measure(data_set: str, method: str, floor: float) -> dict:
    subject, photos = Subject(method, min_psnr=floor), folder(f"val/{data_set}")
    [result] = evaluate([subject], [photos], vgg=False, inception=False)["results"]
    return {
        "data": data_set,
        "photos": len(result["photos"]),
        "method": method,
        "floor": floor,
        "mean_bpp": result["measures"]["delivered_bpp"]["mean"],
        "worst_bpp": min(row["measures"]["delivered_bpp"] for row in result["photos"]),
        "mean_psnr": result["measures"]["delivered_psnr"]["mean"],
    }


if __name__ == "__main__":
    rows = [
        shown(measure(data_set, method, floor))
        for data_set, method in product(DATA_SETS, NETWORKS)
        for floor in FLOORS.get(method, CHAT_GAN_FLOORS)
    ]
    record("capacity", rows)
