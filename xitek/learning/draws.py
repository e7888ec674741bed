"""Random draws that depend on the episode, not on its batch: common random numbers."""

import numpy as np

from xitek.process import Episodes, Floats


def episode_luck(episodes: Episodes, draws: int) -> Floats:
    """Uniform numbers in [0, 1), as [draws, episodes]. An episode always gets the same ones."""
    generator = np.random.PCG64([episodes.seed, int(episodes.stream), draws])
    generator.advance(episodes.first * draws)
    return np.random.Generator(generator).random((episodes.count, draws)).T
