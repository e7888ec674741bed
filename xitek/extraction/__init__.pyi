from .constants import adaptation_steps as adaptation_steps
from .evidence import found_again as found_again
from .evidence import rule_evidence as rule_evidence
from .polishing import polish_sheet as polish_sheet
from .pruning import prune_sheet as prune_sheet
from .ranges import add_ranges as add_ranges
from .sweeps import extract_sheet as extract_sheet
