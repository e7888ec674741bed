"""The groups of parameters that the kernel takes."""

from typing import NamedTuple

from crop_model.processes.accidents import Accidents
from crop_model.processes.atmosphere import Atmosphere
from crop_model.processes.canopy import Canopy, Growth
from crop_model.processes.cover import CoverGrowth
from crop_model.processes.crop_nitrogen import CropNitrogen
from crop_model.processes.disease import Disease, FungicideAction, Fusarium, Rust
from crop_model.processes.fertiliser import Fertiliser, OrganicProducts
from crop_model.processes.field_work import FieldWork
from crop_model.processes.grain import GrainFilling, GrainSet
from crop_model.processes.harvest import Ripening
from crop_model.processes.pests import Pests
from crop_model.processes.phenology import Phenology
from crop_model.processes.residues import Residues
from crop_model.processes.soil_nitrogen import SoilNitrogen
from crop_model.processes.stand import Stand
from crop_model.processes.water import Roots, Water


class ProcessParameters(NamedTuple):
    """The parameters of each process. Each group is the table of that name in parameters.toml."""

    atmosphere: Atmosphere
    field_work: FieldWork
    phenology: Phenology
    stand: Stand
    canopy: Canopy
    water: Water
    roots: Roots
    fertiliser: Fertiliser
    organic: OrganicProducts
    soil_nitrogen: SoilNitrogen
    residues: Residues
    pests: Pests
    disease: Disease
    rust: Rust
    fungicide: FungicideAction
    fusarium: Fusarium
    accidents: Accidents
    growth: Growth
    crop_nitrogen: CropNitrogen
    grain_set: GrainSet
    grain_filling: GrainFilling
    ripening: Ripening
    cover: CoverGrowth
