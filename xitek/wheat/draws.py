"""Common random numbers: all that chance decides in a season, apart from its weather."""

import zlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import NDArray

from xitek.process import Floats, Stream

_BLOCK = 1024
_APART_FROM_WEATHER = 0x4C55434B  # keeps these draws off the generator's streams


@dataclass(frozen=True, eq=False)
class Draws:
    """The random draws of a batch. Each depends on its name and on its season's number alone.

    Every strategy therefore meets the same draws, and using one more moves no other. With
    `are_medians` nothing is left to chance: each draw is the middle of its distribution.
    """

    seed: int
    stream: Stream
    numbers: NDArray[np.int64]
    are_medians: bool = False
    _drawn: dict[str, Floats] = field(default_factory=dict)

    def normal(self, name: str) -> Floats:
        if self.are_medians:
            return np.zeros(len(self.numbers))
        if name not in self._drawn:
            key = [_APART_FROM_WEATHER, self.seed, self.stream, zlib.crc32(name.encode())]
            blocks, places = self._places
            normals = [np.random.default_rng([*key, b]).standard_normal(_BLOCK) for b in blocks]
            self._drawn[name] = np.concatenate(normals)[places]
        return self._drawn[name]

    @cached_property
    def _places(self) -> tuple[list[int], NDArray[np.int64]]:
        """The blocks to draw, and the place of each season in them, end to end."""
        blocks, block_of = np.unique(self.numbers // _BLOCK, return_inverse=True)
        return blocks.tolist(), block_of * _BLOCK + self.numbers % _BLOCK

    def uniform(self, name: str) -> Floats:
        return np.asarray(scipy.special.ndtr(self.normal(name)))
