import unicodedata

import pytest

from rules import RuleError, Severity, parse_rules
from xitek.sheets.reading import read_rule_file, read_rules

CLEAN = "SI reliquat <= 60,5 ET Nb_pieds > 200 ALORS date_N1 = 05/02 ET qt_N1 = 90 - 0,8 * reliquat"
OTHERWISE = "\nSINON date_N1 = 20/02 ET qt_N1 = 0"


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.lower(),
        CLEAN.upper(),
        CLEAN.replace(",", "."),
        CLEAN.replace("<=", "≤").replace("*", "×").replace("-", "–"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace(" ALORS", "\n\n  ALORS").replace("02 ET", "02 ET # why\n"),
        "IF reliquat<=60.5 AND nb pieds>200 THEN date_N1=5/2 AND qt_N1=90-0.8*reliquat",
        "si 60,5 >= réliquat et Nb_pieds>200 alors qt_N1 = 90 - reliquat x 0,8, date_N1=5/2/2026",
    ],
)
def test_spellings_of_one_rule(sheet_with, typed):
    rule, clean = (sheet_with(N1=text + OTHERWISE).stages[1][0] for text in (typed, CLEAN))
    assert (rule.conditions, rule.actions) == (clean.conditions, clean.actions)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_from_any_editor(tmp_path, vocabulary, text_with, encoding, line_end):
    text = "# Précédent colza\n" + text_with().replace("Apache", "Sidéral")
    path = tmp_path / "règles.txt"
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_rules(path, vocabulary) == parse_rules(text, vocabulary)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("comment", ["5 €/ha", "é", "seeds/m² à", "×××× « ok »"])
def test_a_few_accents_in_english_text(tmp_path, vocabulary, text_with, encoding, comment):
    text = f"# {comment}\n" + text_with().replace("ÉTAPE", "STAGE").replace("TOUJOURS", "ALWAYS")
    (tmp_path / "rules.txt").write_text(text, encoding=encoding)
    assert read_rules(tmp_path / "rules.txt", vocabulary).heading == comment


def test_titles_with_separate_accents_and_a_colon(vocabulary, text_with, sheet_with):
    text = unicodedata.normalize("NFD", text_with().replace("ÉTAPE recolte", "Étape Récolte :"))
    assert parse_rules(text, vocabulary) == sheet_with()


def test_comments_stay_with_their_rule(vocabulary, text_with):
    text = "# Title\n" + text_with(N3="# above\nTOUJOURS qt_N3 = 40 # beside")
    sheet = parse_rules(text, vocabulary)
    assert (sheet.heading, sheet.stages[3][0].comment) == ("Title", "above\nbeside")


@pytest.mark.parametrize(
    ("stage", "rules", "line", "cause"),
    [
        ("N3", "SI IN_N2 < 1 ALORS qt_N3 = 40\nSINON qt_N3 = 0", 2, "did you mean INN"),
        ("N3", "SI variete = Apach ALORS qt_N3 = 40\nSINON qt_N3 = 0", 2, "did you mean Apache"),
        ("N3", "TOUJOURS qt_N3 = 40 - verse", 2, "verse is not yet known at stage N3"),
        ("N3", "SI INN < 0,9 ALORS qt_N3 = 40\nSI INN > 0,9 ALORS qt_N3 = 0", 3, "when INN = 0.9"),
        ("N3", "SINON qt_N3 = 0\nSI INN < 0,9 ALORS qt_N3 = 40", 3, "unreachable"),
        ("N3", "SI INN < 0,9\nALORS qt_N3 = 40 kg\nSINON qt_N3 = 0", 3, "without their unit"),
        ("N3", "SI INN < 0,9 OU INN > 1 ALORS qt_N3 = 40", 2, "one rule for each case"),
        ("N3", "TOUJOURS qt_N3 = INN * N_sol", 2, "not linear"),
        ("N3", "TOUJOURS qt_N3 = 40 / 0", 2, "takes a number"),
        ("N3", "TOUJOURS qt_N3 = J_1cm", 2, "takes a number"),
        ("N3", "TOUJOURS qt_N3 dans [40,60]", 2, "two ends and a semicolon"),
        ("N3", "TOUJOURS qt_N3 dans [60 ; 40]", 2, "ends before it starts"),
        ("N3", "TOUJOURS qt_N3 = 40 ET qt_N3 = 50", 2, "decided twice"),
        ("N3", "TOUJOURS qt_N3 = 40 ET qt_N2 = 50", 2, "qt_N2 is decided at stage N2"),
        ("N3", "TOUJOURS qt_N3 = __import__('os')", 2, "has no meaning"),
        ("N3", "TOUJOURS qt_N3 = " + "(" * 500 + "1" + ")" * 500, 2, "limited to"),
        ("N1", "TOUJOURS qt_N1 = 40", 2, "does not decide date_N1"),
        ("N1", "TOUJOURS date_N1 = 02/20 ET qt_N1 = 40", 2, "day/month"),
        ("N1", "TOUJOURS date_N1 = 20.02 ET qt_N1 = 40", 2, "takes a date"),
        ("N2", "TOUJOURS date_N2 = 5 ET qt_N2 = 40", 2, "takes a date"),
        ("N4", "TOUJOURS qt_N4 = 40", 1, 'unknown stage "N4"'),
        ("N3", "", 8, "stage N3 has no rule"),
    ],
)
def test_faults_are_refused_with_their_line(vocabulary, text_with, stage, rules, line, cause):
    with pytest.raises(RuleError, match=rf"^mine\.txt, line {line}: .*{cause}") as refusal:
        parse_rules(text_with(**{stage: rules}), vocabulary, "mine.txt")
    assert "\n" not in str(refusal.value), "one fault gives one message"


@pytest.fixture
def findings(tmp_path, vocabulary, text_with):
    def review(**stages):
        (tmp_path / "rules.txt").write_text(text_with(**stages), encoding="utf-8")
        return read_rule_file(tmp_path / "rules.txt").review(vocabulary).findings

    return review


def test_every_fault_is_found_in_one_pass(findings):
    found = findings(
        N3="SI IN_N < 1 ET verse > 0 ALORS qt_N3 =\nSI x1 < 1 ET verse > 0 ALORS qt_N3 = 1"
    )
    assert [finding.line for finding in found] == [2, 3, 3]


@pytest.mark.parametrize(
    ("conditions", "line", "severity", "cause"),
    [
        (["INN < 1", "INN < 0,8"], 3, Severity.WARNING, "unreachable"),
        (
            ["INN < 1", "reserve_eau < 50", "INN < 1,2 ET reserve_eau < 40"],
            4,
            Severity.WARNING,
            "unreachable",
        ),
        (["INN < 0,8 ET INN > 0,9"], 2, Severity.WARNING, "never all hold"),
        (["qt_N1 dans [41 ; 49]"], 2, Severity.WARNING, "never all hold"),
        (["INN < 90"], 2, Severity.WARNING, "always holds"),
        (["INN > 1,5"], 2, Severity.NOTE, "never holds"),
    ],
)
def test_doubtful_conditions(findings, conditions, line, severity, cause):
    rules = "".join(f"SI {condition} ALORS qt_N3 = 40\n" for condition in conditions)
    (finding,) = findings(N3=rules + "SINON qt_N3 = 0")
    assert (finding.line, finding.severity) == (line, severity)
    assert cause in finding.message


@pytest.mark.parametrize(
    ("actions", "severity", "cause"),
    [
        ("date_N2 = J_1cm ET qt_N2 = 150", Severity.WARNING, "0 to 120 kg N/ha"),
        ("date_N2 = J_1cm + 30 ET qt_N2 = 100", Severity.WARNING, "J_1cm to J_1cm + 25"),
        ("date_N2 = J_1cm ET qt_N2 = 80 [90 ; 110]", Severity.WARNING, "outside its brackets"),
        ("date_N2 = J_1cm ET qt_N2 = 160 - N_sol", Severity.NOTE, "can leave"),
        ("date_N2 = J_1cm ET qt_N2 = 85", Severity.NOTE, "rounded to 90"),
    ],
)
def test_values_out_of_range_are_found_but_run(findings, actions, severity, cause):
    (finding,) = findings(N2=f"TOUJOURS {actions}")
    assert (finding.line, finding.severity) == (2, severity)
    assert cause in finding.message


@pytest.mark.parametrize(
    "conditions",
    [
        ["INN < 0,9", "INN >= 0,9"],
        ["J_1cm <= 31/03", "J_1cm >= 01/04"],
        ["qt_N1 = 0", "qt_N1 >= 10"],
        ["N_sol dans [0 ; 40]", "40 < N_sol <= 80", "N_sol > 80"],
        ["INN < 1 ET N_sol < 50", "INN >= 1", "N_sol >= 50"],
    ],
)
def test_conditions_that_cover_every_case_need_no_default(findings, conditions):
    assert (
        findings(N3="\n".join(f"SI {condition} ALORS qt_N3 = 40" for condition in conditions)) == ()
    )


def test_limits_and_newer_files(tmp_path, vocabulary, text_with):
    path = tmp_path / "rules.txt"
    path.write_text("#" * 6_000_000)
    with pytest.raises(RuleError, match="limited to 5 MB"):
        read_rules(path, vocabulary)
    with pytest.raises(RuleError, match="limited to 2,000 rules"):
        parse_rules(text_with(N3="SI INN < 1 ALORS qt_N3 = 0\n" * 2001), vocabulary)
    with pytest.raises(RuleError, match="upgrade"):
        parse_rules("# format_version = 2\n" + text_with(), vocabulary)
