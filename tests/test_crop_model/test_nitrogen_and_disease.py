import pytest


@pytest.mark.parametrize("climate", ["chartres", "lille"])
def test_a_well_fed_crop_has_more_leaf_disease(bare_field, manage, climate):
    """A dense canopy catches more spores: Arvalis and BRIWECS both find larger losses at high N."""
    field = bare_field(climate=climate, disease_control=0)
    hungry, usual, lush = (manage(field, total).advance(275) for total in (0, 120, 280))
    assert (hungry.diseased_share < usual.diseased_share).all()
    assert 1.2 * hungry.diseased_share.mean() < lush.diseased_share.mean()
    assert usual.diseased_share.mean() < lush.diseased_share.mean()
