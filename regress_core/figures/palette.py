"""One palette for every chart: Okabe and Ito's colour-blind-safe set, at tones for both themes."""

from regress_core.design.design import Design, per_design

BLUE, ORANGE, GREEN, RED = "#2b83c6", "#e69f00", "#009e73", "#d55e00"
PINK, SKY, VIOLET, OLIVE = "#cc79a7", "#56b4e9", "#7d62c9", "#999933"
COLOURS = (BLUE, ORANGE, GREEN, RED, PINK, SKY, VIOLET, OLIVE)
DASHES = ("solid", "dash", "dot", "dashdot")
SYMBOLS = ("circle", "diamond", "square", "triangle-up")
TRAIN, TEST, ACCENT = BLUE, ORANGE, RED


def column_colour(place: int) -> str:
    return COLOURS[place % len(COLOURS)]


@per_design
def term_styles(design: Design) -> list[tuple[str, str]]:
    """A colour and a dash for each term. The colour goes by its column's place in the table, so a
    feature keeps it whatever else is in the model; terms that share one differ in their dash."""
    places = {name: place for place, name in enumerate(design.source.table.kinds)}
    styles, uses = [], dict.fromkeys(COLOURS, 0)
    for term in design.blueprint.terms:
        colour = column_colour(places[term.columns[0]])
        styles.append((colour, DASHES[uses[colour] % len(DASHES)]))
        uses[colour] += 1
    return styles
