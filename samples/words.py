"""The words of the sample book: a handbook for the keeper of a water mill that never was."""

import random

TITLE = "The Keeping of a Water Mill"
SUBTITLE = "A Handbook for the First Year"

CHAPTERS = (
    ("The River and the Weir", "Reading the Current", "Mending the Sluice"),
    ("Wheels and Gears", "Choosing the Timber", "Grease and Wedges"),
    ("Dressing the Stones", "Tools of the Trade", "Cutting the Furrows"),
    ("Grain and Flour", "Judging a Harvest", "Sacks and Scales"),
    ("Winter Work", "Ice on the Pond", "Repairs by Lamplight"),
    ("Dealing with Farmers", "A Fair Toll", "Market Days"),
    ("Floods and Droughts", "Signs of Rain", "Saving the Water"),
    ("Training an Apprentice", "Early Lessons", "Handing Over the Keys"),
)

_WHEN = (
    *("Before the day begins,", "After heavy rain,", "In a dry summer,", "Once in every month,"),
    *("When the light is good,", "Toward the end of autumn,", "If the work is slack,"),
)
_WHO = (
    *("the careful miller", "a good keeper", "the youngest helper", "an honest neighbour"),
    *("the village carpenter", "a patient owner", "whoever holds the keys"),
)
_DOES = (
    *("should examine", "will want to measure", "must clean and dry", "ought to look over"),
    *("may safely adjust", "does well to inspect", "can quickly repair"),
)
_WHAT = (
    *("the upper stone", "each wooden tooth", "the great iron shaft", "the gate above the pond"),
    *("every rope and pulley", "the floor of the loft", "the narrow channel", "the old bridge"),
)
_WHY = (
    "because a small fault soon grows into a large one.",
    "and write down what was found in the day book.",
    "for water finds every weakness in time.",
    "although it may seem sound from the bank.",
    "so that no customer is kept waiting in the yard.",
    "since an hour spent now will save a week in spring.",
    "just as the builders of the place intended.",
)


def titles(chapter: int) -> list[str]:
    """The title of a chapter, counted from 1, and those of its sections."""
    lap, place = divmod(chapter - 1, len(CHAPTERS))
    return [f"{title} in Year {lap + 1}" if lap else title for title in CHAPTERS[place]]


def paragraph(rng: random.Random) -> str:
    parts = (_WHEN, _WHO, _DOES, _WHAT, _WHY)
    return " ".join(rng.choice(part) for _ in range(rng.randint(2, 4)) for part in parts)
