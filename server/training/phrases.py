"""Learn which phrases of a prompt make its title, or most of it."""

from collections.abc import Iterator
from itertools import product

from titled.providers.offline import merit, spans, wording
from titled.providers.offline.clauses import Clause
from titled.providers.offline.weights import Feature, Model
from training import fitting
from training.lessons import EACH_FOLD_THEN_NONE, LIMITS, Lesson

_PENALTY = 3.0
_SMALLEST = 0.05
# What a phrase with the best grade gains, where a labelled title gains 1.
_GRADED = 0.5


def _examples(lesson: Lesson, clauses: list[Clause]) -> Iterator[tuple[list[Feature], float]]:
    """Each phrase's features, and the gain of picking it."""
    for clause, starts, ends in spans.spans(clauses):
        standing, inside = merit.standing(clause), merit.inside(clause)
        opened = zip(starts, merit.openings(clause, starts), strict=True)
        closed = zip(ends, merit.closings(clause, ends), strict=True)
        for (start, opening), (end, closing) in product(opened, closed):
            if start < end <= start + spans.longest(clause, LIMITS.max_words):
                length = merit.lengths(clause.sentence.kind, clause.tags[start])[end - start]
                texts = [word.text for word in clause.words[start:end]]
                title = wording.join(texts, clause.sentence.language)
                graded = _GRADED * (lesson.worth(title) or 0) ** 3
                gain = max(lesson.likeness(title), graded)
                yield [*standing, *opening, *closing, length, *inside[start:end]], gain


def learn(lessons: list[Lesson], word_models: list[Model]) -> list[Model]:
    """Models of a phrase's merit: one without each fold, then one of all."""
    design = fitting.Design()
    gains, owners = [], []
    for lesson in [lesson for lesson in lessons if lesson.good]:
        if found := list(_examples(lesson, lesson.rated(word_models)[0])):
            for features, _ in found:
                design.add(features)
            gains.append([gain for _, gain in found])
            owners.append(lesson)
    losses = [
        fitting.choice(gains, [o.share(fold) for o in owners]) for fold in EACH_FOLD_THEN_NONE
    ]
    return [fitting.rounded(design.fit(loss, _PENALTY), _SMALLEST) for loss in losses]
