"""Steganalysis without torch: features, the classifier, and the shipped detectors."""

BLIND_SPOTS = (
    "Nothing found is no proof that nothing is there. These detectors miss small messages, and "
    "changes placed by cost (hill, mipod, ut-gan, j-uniward) unless there are very many. They do "
    "not look in metadata or appended data. Suspicious is no proof either: film scans, some "
    "phones' JPEGs and heavily processed pictures look so by themselves, so compare with untouched "
    "photos from the same source."
)
