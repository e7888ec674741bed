"""What a user should know of a parcel's balance: what the programme bans, assumes or leaves out."""

from collections.abc import Iterator

from xitek.language import Note
from xitek.wheat.farm import Parcel
from xitek.wheat.levers.nitrogen.balance import irrigation_n_kg_ha, is_grassland
from xitek.wheat.levers.nitrogen.keys import NitrogenKeys
from xitek.wheat.levers.nitrogen.products import ORGANIC_PRODUCTS


def remarks(study: NitrogenKeys, parcel: Parcel) -> Iterator[Note]:
    keys = study.on(parcel)
    law, spreadings = keys.law, keys.spreadings(parcel)
    yield from (each.ban for each in spreadings if each.ban)
    livestock = (each for each in spreadings if ORGANIC_PRODUCTS[each.product].is_from_livestock)
    if (livestock_kg_ha := sum(each.total_kg_ha for each in livestock)) > law.livestock_kg_ha:
        yield Note(
            "It gets {kg_ha:.0f} kg N/ha from livestock. The programme allows {most:g} a year, as "
            "a mean over the whole farm."
        ).format(kg_ha=livestock_kg_ha, most=law.livestock_kg_ha)
    if keys.is_additive and law.cau < 1 and law.capped_by_balance:
        yield Note(
            "The programme's balance has no CAU, so cau = {cau:g} puts the cap above the legal "
            "one: leave it out."
        ).format(cau=law.cau)
    if is_grassland(parcel.field.previous_crop) and keys.Mhp is None:
        yield Note(
            "The ploughed grassland counts for {kg_ha:g} kg N/ha. It is worth 4 to 70, by its age "
            "and use: give Mhp."
        ).format(kg_ha=law.mhp_kg_ha)
    if keys.cover_crop_n_kg_ha and not law.deducts_cover_crop:
        yield Note("The programme deducts no cover crop before a winter crop, so MrCi is 0.")
    if irrigation_n_kg_ha(keys) and keys.planned_irrigation_mm <= law.irrigation_above_mm:
        yield Note(
            "The programme counts the nitrate of irrigation only above {mm:g} mm, so Nirr is 0."
        ).format(mm=law.irrigation_above_mm)
