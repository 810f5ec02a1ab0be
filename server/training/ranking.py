"""Learn which candidate title to pick."""

from collections import Counter
from dataclasses import dataclass
from itertools import permutations

from titled.providers.offline import wording
from titled.providers.offline.candidates import MERIT, OVERLAP, Candidate, candidates
from titled.providers.offline.merit import weights_of_lengths
from titled.providers.offline.weights import WEIGHTS, Feature, Model
from training import fitting
from training.lessons import LIMITS, Lesson

_PENALTY = 8.0
_FEWEST_LESSONS = 5
_SMALLEST = 0.02
# How much the labelled titles count, and the grades.
_LABELLED, _GRADED = 0.3, 2.0
# Added to the learned weights, for faults that are too rare in the corpus to be learned from it.
TASTE: Model = {
    OVERLAP: 7.0,
    ("intent", "role"): -2.0,
    ("intent", "asks"): 0.3,
    ("intent", "prepares"): -0.5,
    ("before an ask", "states"): -0.3,
    ("before an ask", "tells"): -0.3,
    ("repeats", True): -1.0,
    ("zone", "prose", "aside", ""): -1.5,
    ("zone", "item", "aside", ""): -1.5,
    ("length", False, 1): -1.0,
    ("length", True, 0): -1.5,
    ("length", True, 1): -0.8,
    ("subjects", 0, False): -1.0,
    ("states", "a fault", False): 0.5,
    ("starts", "ja", "phrase", "p"): -0.7,
    ("starts", "ja", "phrase", "o"): -0.7,
    # The object of a request is not to be passed over for what follows it.
    **{("skips", chance, True, True): -3.5 for chance in (3, 4)},
    ("cut before", "ja", "p"): -1.0,
    ("cut before", "ja", "o"): -1.0,
    ("cut before", "other", "o"): -0.5,
    **{("point beside", "exception", nouns): -0.7 for nouns in range(1, 10)},
}


@dataclass(frozen=True)
class Option:
    """A candidate, as the ranker sees it."""

    title: str
    features: list[Feature]
    measures: Model


Choice = tuple[Lesson, list[Option]]


def choices(
    lessons: list[Lesson], word_models: list[Model], phrase_models: list[Model]
) -> list[Choice]:
    """The labelled lessons with their candidates, from models that never saw them."""
    found = []
    for lesson in [lesson for lesson in lessons if lesson.good]:
        WEIGHTS.phrase = phrase_models[lesson.fold]
        weights_of_lengths.cache_clear()
        if listed := candidates(*lesson.rated(word_models), LIMITS):
            found.append((lesson, [_option(candidate) for candidate in listed]))
    return found


def _option(candidate: Candidate) -> Option:
    measures: Model = {OVERLAP: candidate.overlap, MERIT: candidate.phrase.merit}
    return Option(wording.write(candidate, LIMITS.max_words), candidate.features, measures)


def _comparisons(lesson: Lesson, options: list[Option]) -> list[tuple[int, int, float]]:
    """Each pair of options of which the first was graded higher, and how much that counts."""
    graded = {at: lesson.worth(option.title) for at, option in enumerate(options)}
    worth = {at: value for at, value in graded.items() if value is not None}
    pairs = permutations(worth, 2)
    return [(a, b, (worth[a] - worth[b]) / len(worth)) for a, b in pairs if worth[a] > worth[b]]


def learn(found: list[Choice]) -> Model:
    """The ranker's weights, in log odds."""
    seen = Counter(f for _, options in found for f in {f for o in options for f in o.features})
    design = fitting.Design()
    better, worse, margins = [], [], []
    for lesson, options in found:
        for high, low, margin in _comparisons(lesson, options):
            better.append(len(design) + high)
            worse.append(len(design) + low)
            margins.append(_GRADED * lesson.importance * margin)
        for option in options:
            design.add([f for f in option.features if seen[f] >= _FEWEST_LESSONS], option.measures)
    likeness = [[lesson.likeness(option.title) for option in options] for lesson, options in found]
    loss = fitting.added(
        fitting.order(better, worse, margins),
        fitting.choice(likeness, [_LABELLED * lesson.importance for lesson, _ in found]),
    )
    weights = design.fit(loss, _PENALTY)
    weights |= {feature: weights.get(feature, 0) + nudge for feature, nudge in TASTE.items()}
    return fitting.rounded(weights, _SMALLEST)
