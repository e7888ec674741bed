"""What advisers recommend, as a sheet that takes no exploration."""

from rules import Printer, RuleSheet
from xitek.advice.history import unstated
from xitek.wheat import WheatProcess, practice_rules
from xitek.wheat.baselines import usual_practices
from xitek.wheat.outlook import USUAL_SOWN


def usual_sheet(process: WheatProcess) -> RuleSheet:
    """The balance method with its usual splits and dates, none of them tuned."""
    decisions = (each for stage in process.vocabulary.stages for each in stage.decisions)
    plan = {each.name: unstated(each) for each in decisions} | USUAL_SOWN
    return practice_rules(process, plan, usual_practices(process, plan))


def is_usual(sheet: RuleSheet, process: WheatProcess) -> bool:
    """Whether a sheet's rules read the same as those of `usual_sheet`."""
    own, usual = (
        [Printer(each.vocabulary).rule(rule, 0) for stage in each.stages for rule in stage]
        for each in (sheet, usual_sheet(process))
    )
    return own == usual
