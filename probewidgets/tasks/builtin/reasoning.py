"""Logic, and reading a given passage."""

from itertools import pairwise
from random import Random

from probewidgets.tasks.builtin.material import NAMES, SEEDS, WORDS, Posed, listing
from probewidgets.tasks.family import task

_CITIES = (
    "Paris Cairo Lima Oslo Tokyo Madrid Dublin Nairobi Sydney Toronto Vienna Lisbon Seoul Athens "
    "Berlin Havana Prague Mumbai Boston Warsaw"
).split()


@task(people=(2, 3, 4, 7, 30), clues=("in order", "shuffled"), seed=SEEDS)
def ordering(people: int, clues: str, seed: int) -> Posed:
    """Chaining comparisons to find who comes first or last."""
    rng = Random(seed)
    names = rng.sample(NAMES, people)
    more, less, most, least = rng.choice(
        [("taller", "shorter", "tallest", "shortest"), ("older", "younger", "oldest", "youngest")]
    )
    facts = [
        f"{b} is {less} than {a}."
        if clues == "shuffled" and rng.random() < 0.5
        else f"{a} is {more} than {b}."
        for a, b in pairwise(names)
    ]
    if clues == "shuffled":
        rng.shuffle(facts)
    end, answer = rng.choice([(most, names[0]), (least, names[-1])])
    text = " ".join(facts)
    return [
        f"{text} Who is the {end}? Answer with the name only.",
        f"{text} Give only the name of the {end} person.",
        f"Who is the {end} of these people? {text} Reply with one name.",
    ], answer


@task(links=(1, 2, 3, 6, 35), seed=SEEDS)
def liars(links: int, seed: int) -> Posed:
    """Following a chain of people who lie or tell the truth."""
    rng = Random(seed)
    names = rng.sample(NAMES, links + 1)
    verbs = {True: "tells the truth", False: "lies"}
    honest = rng.random() < 0.5
    facts = [f"{names[0]} {verbs[honest]}."]
    for subject, speaker in pairwise(names):
        claim = rng.random() < 0.5
        facts.append(f"{speaker} says that {subject} {verbs[claim]}.")
        honest = claim == honest
    text = "Each person either always lies or always tells the truth. " + " ".join(facts)
    return [
        f"{text} Does {names[-1]} tell the truth? Answer yes or no.",
        f"{text} Is {names[-1]} telling the truth? Reply with yes or no only.",
        f"Answer yes or no. {text} Is what {names[-1]} says true?",
    ], "yes" if honest else "no"


@task(swaps=(0, 1, 2, 4, 40), people=(2, 3, 7), seed=SEEDS)
def swapping(swaps: int, people: int, seed: int) -> Posed:
    """Tracking who holds what through a series of swaps."""
    rng = Random(seed)
    names = rng.sample(NAMES, people)
    held = dict(zip(names, rng.sample(WORDS, people), strict=True))
    starts = listing([f'{name} has "{word}"' for name, word in held.items()])
    facts = [f"Each player holds a card with one word on it. {starts}."]
    asked = rng.choice(names)
    for _ in range(swaps):
        asked, other = rng.sample(names, 2)
        held[asked], held[other] = held[other], held[asked]
        facts.append("Then {} and {} swap cards.".format(*rng.sample([asked, other], 2)))
    text = " ".join(facts)
    return [
        f"{text} Which word does {asked} hold now? Answer with the word only.",
        f"{text} Give only the word on the card that {asked} ends up with.",
        f"{text} What is the word on {asked}'s card at the end? Reply with one word.",
    ], held[asked]


@task(people=(2, 3, 5, 10, 20), hops=(0, 1, 2, 6), seed=SEEDS)
def passage(people: int, hops: int, seed: int) -> Posed:
    """Finding a fact in a given passage, by following its links."""
    if hops >= people:
        return None
    rng = Random(seed)
    names, cities = rng.sample(NAMES, people), rng.sample(_CITIES, people)
    facts = [f"{name} lives in {city}." for name, city in zip(names, cities, strict=True)]
    if hops:
        facts += [f"{name}'s manager is {manager}." for name, manager in pairwise(names)]
    rng.shuffle(facts)
    start = rng.randrange(people - hops)
    text, who = " ".join(facts), names[start] + "'s manager" * hops
    return [
        f"{text}\nWhere does {who} live? Answer with the city only.",
        f"Passage: {text}\nQuestion: In which city does {who} live? Give only the city.",
        f"Read the passage, then name only the city where {who} lives.\n{text}",
    ], cities[start + hops]
