"""The one shape of the codes that carry a body."""

from typing import ClassVar, Protocol

from underpaint.embedding.syndrome.canvas import Values
from underpaint.embedding.syndrome.draft import Draft
from underpaint.embedding.syndrome.layout import Header, KeyedLayout
from underpaint.embedding.syndrome.pricing import Pricing
from underpaint.progress import Progress


class Body(Protocol):
    """For one cover. Sizes are in bytes."""

    code: ClassVar[int]
    pricing: Pricing
    """For the salt and the header too."""

    @property
    def most(self) -> int:
        """The size that fits at any quality."""

    def samples(self, size: int) -> int:
        """About how many of the body's places it takes."""

    def squared_error(self, size: int) -> float:
        """An estimate that is seldom passed."""

    def write(
        self, values: Draft, layout: KeyedLayout, data: bytes, progress: Progress
    ) -> tuple[int, int] | None:
        """Returns the header's setting and the samples used, or None if they ran out."""

    @staticmethod
    def read(values: Values, layout: KeyedLayout, header: Header) -> bytes:
        """Raises ValueError if the header cannot be true."""
