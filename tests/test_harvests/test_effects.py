import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from xitek.harvests.effects import KINDS, Effects, Posterior


def test_eliminating_the_fields_gives_the_exact_posterior():
    rng, count = np.random.default_rng(0), 60
    field = rng.integers(5, size=count)
    readings = pd.DataFrame(
        {
            "field": field,
            "soil": field % 2,
            "year": rng.integers(3, size=count),
            "variable": rng.choice(["yield_q_ha", "protein_pct", "soil_test"], count),
        }
    )
    effects = Effects(readings)
    design = effects.design(rng.normal(0, 10, (count, 3)), rng.normal(size=count))
    targets, sds = rng.normal(size=count), effects.prior_sds
    posterior = Posterior(design, targets, effects.shared, sds, noise=2.0)

    dense, sums = design.toarray(), effects.sums.toarray()
    covariance = np.linalg.inv(dense.T @ dense / 4 + np.diag(sds**-2))
    assert posterior.effects == pytest.approx(covariance @ dense.T @ targets / 4)
    assert posterior.settled_shares == pytest.approx(1 - np.diag(covariance) / sds**2)
    of_fields = posterior.covariances(sparse.csr_array(sums * sds), len(KINDS))
    last = slice(-len(KINDS), None)
    assert of_fields[-1] == pytest.approx((sums @ covariance @ sums.T)[last, last])
