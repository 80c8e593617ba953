"""Other names for the people in a word problem."""

import re
from dataclasses import replace
from difflib import get_close_matches
from random import Random

from probewidgets.core.records import Case
from probewidgets.methods.probes.changes.kinds import SENTENCE_BREAK, is_word_problem
from probewidgets.methods.probes.changes.working import working_of

# Names that are also words, months, places or units (Mark, May, Austin, Kelvin) are left out.
_WOMEN = """
Abby Abigail Alice Alicia Allison Amanda Amara Amelia Amy Andrea Angela Anita Ann Anna Anne Annie
Ashley Barbara Becky Bella Beth Betty Brenda Brianna Camille Carla Carly Caroline Catherine Cecilia
Chloe Christina Cindy Claire Clara Cynthia Dana Deborah Denise Diana Diane Donna Dorothy Elena Eliza
Elizabeth Ella Ellen Emily Emma Erica Erin Eva Fatima Fiona Gina Gloria Greta Hailey Hannah Helen
Ingrid Irene Isabella Jackie Jane Janet Janice Jen Jenna Jennifer Jenny Jessica Jill Joan Joanna
Josie Judy Julia Julie Karen Kate Katie Kayla Kylie Laura Lauren Leah Leila Linda Lisa Lucy Maggie
Mandy Margaret Maria Marie Marissa Martha Mary Maya Megan Melanie Melissa Mia Michelle Molly Monica
Nadia Nancy Naomi Natalie Nicole Nina Olivia Paige Pam Patricia Paula Priya Rachel Rebecca Rita Rosa
Rosie Ruth Sally Samantha Sandra Sara Sarah Sharon Sofia Sophia Sophie Stephanie Susan Suzanne Tanya
Tara Teresa Tina Tracy Valerie Vanessa Wendy Yuki Zoe
""".split()
_MEN = """
Aaron Adam Adrian Ahmed Alan Albert Andrew Andy Anthony Arjun Arnold Barry Ben Benjamin Billy Bob
Bobby Brandon Brian Bruce Bryan Caleb Carl Carlos Charles Colin Craig Dan Daniel Danny Darren Dave
David Dennis Derek Diego Donald Doug Dylan Edward Eric Ethan Felix Fred Gary George Gerald Greg
Harold Harry Henry Hugo Ian Isaac Ivan Jack Jacob Jake James Jared Jason Jeff Jeremy Jerry Jim Jimmy
Joe Joey John Johnny Jon Jonathan Jose Joseph Josh Juan Justin Keith Kenji Kevin Kofi Kyle Larry Leo
Liam Louis Lucas Luis Luke Marco Marcus Martin Marvin Matt Matthew Michael Mike Nathan Nick Noah
Oliver Omar Owen Patrick Paul Pedro Pete Peter Phil Ralph Randy Raymond Richard Rick Robert Roger
Ron Ryan Samuel Scott Sean Seth Simon Stephen Steve Steven Ted Thomas Tim Timmy Timothy Tobias Todd
Tom Tommy Tony Travis Trevor Tyler Victor Vincent Walter William Yusuf Zack
""".split()
_ALIKE = dict.fromkeys(_WOMEN, _WOMEN) | dict.fromkeys(_MEN, _MEN)
_CAPITALISED = re.compile(r"\b[A-Z][a-z]+\b")
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")


def swap_names(case: Case, rng: Random) -> Case | None:
    """Give each person another name of the same gender, so that pronouns still fit."""
    if not is_word_problem(case) or _may_be_history(case):
        return None
    words = list(dict.fromkeys(_CAPITALISED.findall(case.question)))
    swaps: dict[str, str] = {}
    for name in filter(_ALIKE.__contains__, words):
        # A misspelling or a short form would be left behind, and become another person.
        others = [word for word in words if word != name]
        related = any(word[:3] == name[:3] for word in others) or get_close_matches(name, others)
        stray = re.search(
            rf"\b(?!{name}\b)(?i:{name})|[a-z] [A-Z]\w* {name}|{name} [A-Z]", case.question
        )
        if not related and not stray:
            taken = {word[:3] for word in (*words, *swaps.values())}
            if free := [new for new in _ALIKE[name] if new[:3] not in taken]:
                swaps[name] = rng.choice(free)

    def renamed(text: str) -> str:
        return _CAPITALISED.sub(lambda word: swaps.get(word[0], word[0]), text)

    changed = replace(case, question=renamed(case.question))
    working = working_of(case)
    return working.rewritten(changed, renamed(working.text)) if working else changed


def _may_be_history(case: Case) -> bool:
    """Whether a name may be a real person's, so that the answer is a fact about them."""
    if working_of(case):
        return False
    inner = (
        word
        for part in SENTENCE_BREAK.split(case.question)
        for word in _CAPITALISED.findall(part, 1)
    )
    return bool(_YEAR.search(case.question)) or any(
        word not in _ALIKE and not word.endswith("day") for word in inner
    )
