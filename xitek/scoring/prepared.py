"""A process whose weather and chance are ready, so that several can share them."""

from collections.abc import Mapping

from crop_model import Forcing
from xitek.process import Episodes
from xitek.wheat import Season, WheatProblem, WheatProcess
from xitek.wheat.draws import Draws


class PreparedProcess(WheatProcess):
    """It plays only the batches for which it is given `forcings` and `draws`."""

    def __init__(
        self,
        problem: WheatProblem,
        forcings: Mapping[Episodes, Forcing],
        draws: Mapping[Episodes, Draws],
    ) -> None:
        super().__init__(problem)
        self.forcings, self.draws = forcings, draws

    def start(self, episodes: Episodes) -> Season:
        problem, draws = self.problem, self.draws[episodes]
        index = problem.farm.field_index(draws)
        return self.opened(0, problem.bare_fields_in(self.forcings[episodes], draws, index))
