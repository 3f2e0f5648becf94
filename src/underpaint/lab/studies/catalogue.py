"""The studies, by name."""

from collections.abc import Iterable

from underpaint.errors import UsageError
from underpaint.lab.studies import afhs_gan, chat_gan, security
from underpaint.lab.studies.design import Study

STUDIES = chat_gan.STUDIES | afhs_gan.STUDIES | security.STUDIES
GROUPS = {
    "chat-gan": chat_gan.STUDIES,
    "afhs-gan": afhs_gan.STUDIES,
    "security": security.STUDIES,
    "all": STUDIES,
}


def named(names: Iterable[str]) -> dict[str, Study]:
    """Each name is a study's or a group's."""
    chosen: dict[str, Study] = {}
    for name in names:
        if name not in STUDIES and name not in GROUPS:
            known = ", ".join([*STUDIES, *GROUPS])
            raise UsageError(f"there is no study {name!r}; choose from {known}")
        chosen |= GROUPS.get(name) or {name: STUDIES[name]}
    return chosen
