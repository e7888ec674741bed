"""What exported sheets say around the rules, in French and English."""

WORDING = {
    "fr": {
        "title": "Règles de conduite",
        "notes": "Notes",
        "stage": "Étape",
        "rule": "Règle",
        "if": "SI",
        "then": "ALORS",
        "fires_share": "Part des années",
        "gain": "Gain, €/ha",
        "gain_eur_ha": "Gain (€/ha)",
        "gain_low_eur_ha": "Gain, borne basse",
        "gain_high_eur_ha": "Gain, borne haute",
        "gain_when_fired_eur_ha": "Gain les années concernées",
        "at_edge": "En butée",
        "found_again": "Retrouvée",
        "comment": "Commentaire du relecteur",
        "to": "à",
        "units": "Unités",
        "signature": "Relu par",
        "date": "Date",
        "how_to_read": (
            "À chaque étape, la première règle qui convient s'applique. Les crochets donnent les "
            "valeurs presque aussi bonnes ; après une formule, ils disent de combien on peut la "
            "décaler. Une formule reste entre min et max, et sa dose est arrondie au pas de "
            "l'étude ; avec « 0 sous 30 », une dose inférieure à 30 ne vaut pas un passage et "
            "devient 0. Un travail attend que la parcelle soit "
            "libre et praticable ; les bornes de l'étude et la réglementation priment."
        ),
        "how_to_weigh": (
            "Le gain d'une règle est ce que la fiche perdrait si on la rayait, en moyenne sur "
            "toutes les années simulées, avec son intervalle à 95 % ; la formule d'une dernière "
            "règle est comparée à sa propre moyenne. Il vient d'un modèle, non "
            "d'essais au champ. Une décision en butée est à une borne de l'étude : le meilleur "
            "choix est peut-être au-delà."
        ),
        "how_to_edit": (
            "Modifiez les colonnes SI et ALORS, ajoutez ou supprimez des lignes, puis donnez ce "
            "classeur à xitek evaluate. Les chiffres ne se recalculent pas ici."
        ),
    },
    "en": {
        "title": "Management rules",
        "notes": "Notes",
        "stage": "Stage",
        "rule": "Rule",
        "if": "IF",
        "then": "THEN",
        "fires_share": "Share of years",
        "gain": "Gain, €/ha",
        "gain_eur_ha": "Gain (€/ha)",
        "gain_low_eur_ha": "Gain, lower end",
        "gain_high_eur_ha": "Gain, upper end",
        "gain_when_fired_eur_ha": "Gain in its own years",
        "at_edge": "At an edge",
        "found_again": "Found again",
        "comment": "Reviewer's comment",
        "to": "to",
        "units": "Units",
        "signature": "Reviewed by",
        "date": "Date",
        "how_to_read": (
            "At each stage the first rule that matches applies. Brackets give values that are "
            "nearly as good; after a formula, they say how far it may be shifted. A formula stays "
            "between min and max, and its dose is rounded to the study's step; with “0 below 30”, "
            "a dose under 30 is not worth a pass and becomes 0. "
            "Work waits until the field is free and fit; the study's ranges and the "
            "regulation come first."
        ),
        "how_to_weigh": (
            "A rule's gain is what the sheet would lose if it were struck out, as a mean over all "
            "simulated years, with its 95 % interval; a last rule's formula is weighed against "
            "its own mean. It comes from a model, not from field "
            "trials. A decision at an edge is at a bound of the study: the best choice may lie "
            "beyond."
        ),
        "how_to_edit": (
            "Change the IF and THEN columns, add or delete rows, then give this workbook to "
            "xitek evaluate. The figures are not computed again here."
        ),
    },
}
