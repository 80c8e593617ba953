"""Each row is a question, a reference, a response and the status that it must get."""

import pytest

from probewidgets.core.records import Case, Reply
from probewidgets.grading import resolve, same_answer, status_of

SUM = "What is 12 + 30?"
LARGER = "Which is larger, 9.11 or 9.9?"
SORT = "Sort these from smallest to largest: 5, 1, 3"
FRUIT = "Sort alphabetically: pear, apple, fig"
PLANETS = "Which planet is largest?\n(A) Mars\n(B) Jupiter\n(C) Venus\n(D) A moon of Mars"
WEEK = "If today is Monday, what day is it in 7 days?"
TALL = "Ann is taller than Bob. Bob is taller than Cy. Who is the shortest?"
PRIME = "Is 17 a prime number?"


def verdict(question, reference, response, *, task=None, extra=None, **flags):
    accepted = (reference,) if isinstance(reference, str) else tuple(reference)
    case = Case("c", question, accepted, task=task, extra=extra or {})
    return resolve(None, helper=None)([(case, Reply(response, **flags))])[0]


NUMBERS = [
    ("What is 108 / 3?", "36", "108 divided by 3 equals 36.", "correct"),
    ("What is 60 / 5?", "12", "60 divided by 5 is 12.", "correct"),
    ("What is 12 * 3?", "36", "12 multiplied by 3 equals 36.", "correct"),
    ("What is 9 / 3?", "3", "9 divided by 3 is 4.", "wrong"),
    ("How much?", "18", "$18.00", "correct"),
    ("How much?", "1234567.5", "It costs €1.234.567,50.", "correct"),
    ("How much?", "1,250,000", "About 1.25 million", "correct"),
    ("How much?", "10000", r"$10{,}000$", "correct"),
    ("How much?", "-5", "It is −$5.", "correct"),
    ("How much?", "-5", "negative five", "correct"),
    ("How much?", "5", "-5", "wrong"),
    ("How much?", "5", "10-5 = 5", "correct"),
    ("How much?", "142", "one hundred and forty-two", "correct"),
    ("How much?", "2000000000", "two thousand million", "correct"),
    ("How much?", "2005000", "two million five thousand", "correct"),
    ("How much?", "0.75", "three quarters", "correct"),
    ("How much?", "1.5", "1 1/2", "correct"),
    ("How much?", "1.5", "1½ cups", "correct"),
    ("How much?", "1200", "1.2 × 10^3", "correct"),
    ("What share?", "0.25", "25%", "correct"),
    ("What share?", "25%", "The share is 0.25.", "correct"),
    ("What share?", "25%", "25", "correct"),
    ("What share?", "25", "0.25", "wrong"),
    ("What share?", "1/3", "0.333", "correct"),
    ("What share?", "1/3", "0.3", "unsure"),
    ("What share?", "1/3", "0.4", "wrong"),
    ("What is pi?", "3.14", "3.14159", "correct"),
    ("Round pi to 2 decimal places.", "3.14", "3.14159", "wrong"),
    ("How much?", "0.3", "0.30000000000000004", "correct"),
    ("How much?", "123456789012345678901234567890", "123456789012345678901234567891", "wrong"),
    ("How far?", "5 km", "5,000 metres", "correct"),
    ("How far?", "5 km", "5 m", "wrong"),
    (
        "How many seconds are in 3 hours?",
        "10800",
        "It is 180 minutes, or 10,800 seconds.",
        "correct",
    ),
    ("How many metres are in 5 km?", "5000", "There are 5 km.", "wrong"),
    ("How much?", "Half of 36 is 18.\n#### 18", "18", "correct"),
    ("How much?", "#### 18", "He has 36.\n#### 36", "wrong"),
    ("How much?", "1024", r"\boxed{2^{10}}", "correct"),
    (SUM, "42", "12 + 30", "wrong"),
    (SUM, "42", "The sum of 12 and 30 is 42.", "correct"),
    (SUM, "42", "42 is the sum of 12 and 30.", "correct"),
    ("At what hour?", "2", "2:00 pm", "correct"),
    ("Solve.", "2", r"\boxed{p-2}", "wrong"),
    ("Solve.", "1", r"\boxed{0,1,2}", "unsure"),
    ("Solve.", "3", '{"reasoning": "There are 3 cases.", "answer": " "}', "unanswered"),
    ("Solve.", "3", "Let us see. " * 60 + "Take 3 of them, and then the", "truncated"),
    (SUM, "42", "The answer is the sum of 12 and 30. That is 42.", "unsure"),
    ("How many?", "1234567", "1 234 567", "correct"),
    ("How many?", "1234567", "12,34,567", "correct"),
    ("How many?", "5000", "5k", "correct"),
    (SUM, "42", "42\n\nAs 10 + 30 = 40, it takes 2 steps.", "correct"),
    (SUM, "42", "420", "wrong"),
    (SUM, "42", "4.2", "wrong"),
    (SUM, "42", "It is 41 or 42.", "unsure"),
    (SUM, "42", "It is not 42, it is 43.", "wrong"),
    (SUM, "42", "40, 41, 42, 43, 44", "unsure"),
    (SUM, "42", "The answer is 41. Wait, that is off. The answer is 42.", "correct"),
    (SUM, "42", "12 + 30 = 42.\nCheck: 42 - 30 = 12.", "correct"),
    (SUM, "42", "12 + 30 = 42. Then 42 + 1 = 43. So we have 43.", "wrong"),
    (SUM, "42", "1. Add the tens: 10 + 30 = 40\n2. Add 2, which makes 42", "correct"),
    (SUM, "42", "What is 12 + 30?", "unanswered"),
    (SUM, "42", "That is a fine question.", "unanswered"),
    ("What is 12 + 0?", "12", "The sum of 12 and 0 is 13.", "wrong"),
    ("What is 12 + 0?", "12", "The sum of 12 and 0 is 12.", "correct"),
    ("What is 7 × 1?", "7", "7 × 1 = 8", "wrong"),
    ("How many r's are in strawberry?", "3", "The word has 3 r's", "correct"),
    ("How many r's are in carry?", "2", "The letter r appears twice.", "correct"),
    ("How many z's are in carry?", "0", "There are no z's in carry.", "correct"),
    ("Of 9, 4 and 7, which is the 2nd largest?", "7", "The 2nd largest number is 7.", "correct"),
    ("Of 9, 2 and 7, which is the 2nd smallest?", "2", "The 2nd smallest is 7.", "wrong"),
    ("How many minutes from 8:20 to 10:00?", "100", "It is 1 hour and 40 minutes.", "correct"),
    ("How many minutes from 8:00 to 10:00?", "120", "2 hours", "correct"),
    ("How many minutes from 20:15 to 20:30?", "15", "20:15 + 30 = 23:15", "wrong"),
    (SUM, "42", "The answer is 42!", "correct"),
    (SUM, "42", "- 42", "correct"),
    (SUM, "42", "It is _42_.", "correct"),
    (SUM, "42", "4\u200b2", "correct"),
    (SUM, "42", "42 (40 + 2)", "correct"),
    ("How many orders?", "120", "5!", "correct"),
    ("How much?", "100", "USD100", "unsure"),
    ("How much?", "2500000", "$2.5M", "correct"),
    ("How much?", "2000000", r"\boxed{2 \text{ million}}", "correct"),
    ("How much?", "500000", "half a million", "correct"),
    ("How much?", "2.50", "2 dollars and 50 cents", "correct"),
    ("How hot?", "300", "300K", "correct"),
    ("How hot?", "-5 degrees Celsius", "5 degrees Celsius", "wrong"),
    ("How many eggs?", "24", "two dozen", "correct"),
    ("How many dozens of eggs?", "2", "2 dozen", "correct"),
    ("How many quarters?", "3", "three quarters", "correct"),
    ("How many?", "2", "She has two twenty-dollar bills.", "unsure"),
    ("How many?", "3", "There are three fifth graders.", "correct"),
    ("How many?", "1", "Only one of them.", "correct"),
    ("How many?", "1", "Which one do you mean?", "unanswered"),
    ("Does it have 1 or 2 legs?", "1", "No, just 1.", "correct"),
    ("How big?", "24 square metres", "24 metres squared", "correct"),
    (SUM, "42", '{"steps": [{"answer": 40}], "final_answer": 42}', "correct"),
    ("How many?", "0", "None of the 5 are left.", "unsure"),
    ("Which place?", "23", "twenty-third", "correct"),
    ("How many hours?", "1.5", "1 hour and 30 minutes", "correct"),
    ("How long?", "1 year", "365 days", "unsure"),
    ("How much?", "0.00001", "1 × 10⁻⁵", "correct"),
    ("How much?", "1024", "It is 2^10.", "correct"),
    ("How much?", "2", r"It is \sqrt{2}.", "wrong"),
    ("How much?", "8", "8, which is 2^4", "correct"),
    ("What share?", "0.333", "1/3", "correct"),
    ("What share?", "1/3", "33.3%", "correct"),
    ("What share?", "1/3", r"0.\overline{3}", "correct"),
    ("What share?", "2/3", "0.666", "unsure"),
    ("What share, to 2 decimal places?", "2/3", "0.67", "unsure"),
    ("What share of the round trip?", "2/3", "0.667", "correct"),
    ("How big?", "5", "The answer is 5 m^2", "correct"),
    ("How big?", "12 cm^2", "The area is 12 square centimetres.", "correct"),
    ("How big?", "12 cm^2", "12 m²", "wrong"),
    ("How big?", "5 ml", "5 cm³", "correct"),
    (LARGER, "9.9", "9.11 is smaller than 9.9.", "correct"),
    (LARGER, "9.9", "9.11 is larger than 9.9.", "wrong"),
    (LARGER, "9.9", "9.9 is greater than 9.11.", "correct"),
    (LARGER, "9.9", "9.9 < 9.11", "wrong"),
    (LARGER, "9.9", "The larger of 9.11 and 9.9 is 9.11.", "wrong"),
    (LARGER, "9.9", "Between 9.11 and 9.9, 9.9 is larger.", "correct"),
    (LARGER, "9.9", "9.11 is not larger than 9.9.", "correct"),
]
CHOICES = [
    (PLANETS, "B", "b", "correct"),
    (PLANETS, "B", "**B.** Jupiter", "correct"),
    (PLANETS, "B", "Jupiter", "correct"),
    (PLANETS, "Jupiter", "The answer is (B).", "correct"),
    (PLANETS, "B", "A big one. The largest planet is Jupiter.", "correct"),
    (PLANETS, "B", "I think it is B.", "correct"),
    (PLANETS, "A", "A moon of Mars", "wrong"),
    (PLANETS, "B", "Jupiter is larger than Mars.", "correct"),
    (PLANETS, "B", "(A) is wrong. (C) is wrong. So I choose option B.", "correct"),
    (PLANETS, "B", "The answer is (A) or (B).", "unsure"),
    (PLANETS, "B", "(A) Jupiter", "unsure"),
    (PLANETS, "B", "Answer: C", "wrong"),
    (PLANETS, "A, C", "C and A", "correct"),
    (PLANETS, "AC", "Step 1: Consider (B).\nSolution: Choice_A and Choice_C", "correct"),
    (PLANETS, "AC", "A", "wrong"),
    (PLANETS, "AC", "A. Mars\nC. Venus", "correct"),
    (PLANETS, "AC", "A, but not C", "unsure"),
    (PLANETS, "B", "I would say B", "correct"),
    (PLANETS, "B", "[[B]]", "correct"),
    (PLANETS, "B", "Option b", "correct"),
    (PLANETS, "B", "Maybe B, maybe C", "unsure"),
    (PLANETS, "A", "The answer is A given its size.", "correct"),
    (PLANETS, "A", "A planet is large.", "unanswered"),
    ("A. Mars\nB. Jupiter\nC. Venus\nWhich is largest?", "B", "Jupiter", "correct"),
    ("Which?\na. Mars\nb. Jupiter", "b", "Jupiter", "correct"),
    ("Which?\n**A.** Mars\n**B.** Jupiter", "B", "Jupiter", "correct"),
    ("Which vitamin is it?", "C", "Vitamin C prevents scurvy.", "correct"),
    (PRIME, "1", "Yes, it is.", "correct"),
    (PRIME, "N", "Yes", "wrong"),
    (PRIME, "false", "That can't be true.", "correct"),
    (PRIME, "yes", "Yes. Actually, many think it is false.", "unsure"),
    (PRIME, "yes", "No. Wait, yes.", "correct"),
    ("Pick one. A) 10 B) 20 C) 30", "B", "It comes to 20.", "correct"),
    ("Which vitamin is it?", "C", "Oranges are rich in vitamin C.", "correct"),
    ("Pick one.", "(C)", "The answer is (D).", "wrong"),
    ("Pick one.", "C", "The correct option is C, since it fits.", "correct"),
    (PRIME, "yes", "Yes, it has no other divisors.", "correct"),
    (PRIME, "True", "yes", "correct"),
    (PRIME, "yes", "No.", "wrong"),
    (PRIME, "yes", "17 is a prime number.", "correct"),
    (PRIME, "yes", "17 is not a prime number.", "wrong"),
    (PRIME, "yes", "It has no divisors, so the statement is true.", "correct"),
    (PRIME, "yes", "Yes or no, who can say.", "unsure"),
    (PRIME, "no", "Nobody has checked.", "unsure"),
]
DATES = [
    ("When?", "2024-03-01 00:00:00", "On March 1, 2024.", "correct"),
    ("When?", "2024-03-01 00:00:00", "On March 2, 2024.", "wrong"),
    ("When?", "2024-03-01 00:00:00", "2024-03-01 17:30:45", "unsure"),
    ("When?", "14-Mar-24", "It was on March 14, 2024.", "correct"),
    ("When?", "14-Mar-24", "2023-03-14", "wrong"),
    ("When?", "2021-03-05", "It was on March 5th, 2021.", "correct"),
    ("When?", "5 March 2021", "05/03/2021", "correct"),
    ("When?", "5 March 2021", "March 6, 2021", "wrong"),
    ("When?", "5 March 2021", "In 2021.", "unsure"),
    ("When?", "March 2021", "On 5 March 2021.", "correct"),
    ("When did it open?", "1984", "It opened in May 1984 and closed in 1990.", "correct"),
    ("What is the day after 4 March 2021?", "2021-03-05", "March 5.", "correct"),
    ("What time?", "15:30", "It ends at 3:30 p.m.", "correct"),
    ("What time?", "15:30", "3:30 AM", "wrong"),
    ("What time?", "12:00", "At noon.", "correct"),
    ("What time?", "15:30", "Half past three", "unsure"),
    ("When?", "2021-03-05", "3/5/21", "correct"),
    ("Which month?", "March", "it is march", "correct"),
    ("What is at the centre?", "Sun", "the sun", "correct"),
    ("What is the ratio?", "1:10", "1 to 10", "correct"),
    ("What is the ratio?", "3:4", "4:3", "unsure"),
    ("What was the score?", "3-1", "31", "wrong"),
    (
        "It starts at 14:10 and lasts 0 min. When does it end?",
        "14:10",
        "It ends at 14:20.",
        "wrong",
    ),
    (WEEK, "Monday", "7 days after Monday is Tuesday.", "wrong"),
    (WEEK, "Monday", "If today is Monday, it will be Monday.", "correct"),
    (WEEK, "Monday", "It will be Monday.", "correct"),
    (WEEK, "Monday", "If today is Monday, in 7 days it will be Friday.", "wrong"),
]
LISTS = [
    (SORT, "1, 3, 5", "[1,3,5]", "correct"),
    (SORT, "1, 3, 5", "The numbers 5, 1, 3 in order are 1, 3, and 5.", "correct"),
    (SORT, "1, 3, 5", "1. 1\n2. 3\n3. 5", "correct"),
    (SORT, "1, 3, 5", "1 < 3 < 5", "correct"),
    (SORT, "1, 3, 5", "5, 3, 1", "wrong"),
    (SORT, "1, 3, 5", "1, 3, 5, 7", "wrong"),
    ("Sort: 300, 100, 200", "100, 200, 300", "100,200,300", "correct"),
    (FRUIT, "apple, fig, pear", 'They are "apple", "fig" and "pear".', "correct"),
    (FRUIT, "apple, fig, pear", "apple, pear, fig", "wrong"),
    ("Sort: 300, 100, 200", "100 200 300", "100, 200, 300", "correct"),
    (FRUIT, "apple fig pear", "pear apple fig", "wrong"),
    ("Find all solutions.", "2, 3", "The solutions are 3 and 2.", "correct"),
    ("Give JSON.", '{"a": 1, "b": [2]}', '```json\n{"b": [2.0], "a": 1}\n```', "correct"),
    ("Find all solutions.", "2, -2", "x = ±2", "correct"),
    ("Solve.", "2, 3", "x = 3 or x = 2", "correct"),
    ("Give JSON.", '{"a": 1}', '{"a": true}', "wrong"),
    ("Transpose.", "[[1, 2], [3, 4]]", "It is [[1,2],[3,4]].", "correct"),
]
MATHS = [
    ("Solve.", r"\frac{1}{2}", "So\n\\[\n\\boxed{0.5}\n\\]", "correct"),
    ("Solve.", r"\frac{\sqrt{2}}{2}", r"$\boxed{\dfrac1{\sqrt2}}$", "correct"),
    ("Solve.", r"2\sqrt{3}", r"\boxed{3\sqrt{2}}", "wrong"),
    ("Solve.", r"2\pi", "The area is $2 \\pi$.", "correct"),
    ("Expand.", "x^2 + 2x + 1", r"\boxed{(x+1)^2}", "correct"),
    ("Expand.", "x^2 + 2x + 1", r"\boxed{(x-1)^2}", "wrong"),
    ("Solve.", r"(-\infty, 3]", r"\boxed{\left(-\infty,3\right]}", "correct"),
    ("Solve.", r"(-\infty, 3]", r"\boxed{(-\infty,3)}", "wrong"),
    ("Solve.", r"\{1, \frac12\}", r"\boxed{\{0.5, 1\}}", "correct"),
    ("Solve.", r"90^\circ", r"\boxed{90}", "correct"),
    ("Solve.", "y = 2x + 1", r"\boxed{y = 1 + 2x}", "correct"),
    ("Solve.", r"So it is $\boxed{\text{even}}$.", r"\boxed{\text{Even}}", "correct"),
    ("Solve.", "y = 2x + 1", "2x - y + 1 = 0", "correct"),
    ("Solve.", "x = 2, y = 3", "y = 3, x = 2", "correct"),
    ("Solve.", "x = 2, y = 3", "x = 3, y = 2", "wrong"),
    ("Solve.", "x > 3", "x < 3", "wrong"),
    ("Solve.", r"x \geq 3", "x ≥ 3", "correct"),
    ("Solve.", "x-y", "x+y", "wrong"),
    ("Simplify.", r"\sqrt{x^2}", r"\boxed{x}", "wrong"),
    ("Solve.", r"1000\pi", r"1,000\pi", "correct"),
    ("Solve.", r"\sin 2x", r"2\sin x\cos x", "correct"),
    ("Solve.", r"\sin^{-1}(x/2)", r"\arcsin(x/2)", "correct"),
    ("Solve.", r"\frac{\pi}{2}", "90°", "unsure"),
    ("Integrate.", "x^2", "x^2 + C", "correct"),
    ("Solve.", "7", '{"reasoning": "\\frac{14}{2}, not 8\n", "answer": "x = 7"}', "correct"),
    ("Solve.", "7", '{"reasoning": "It might be 7", "answer": "none"}', "wrong"),
]
PHRASES = [
    (PRIME, "1.0", "Yes, it is.", "correct"),
    (PRIME, "0.0", "Yes, it is.", "wrong"),
    ("Capital of Colombia?", "Bogotá", "It is BOGOTA.", "correct"),
    ("Capital of France?", "Paris", "It is not Paris but Lyon.", "wrong"),
    ("Capital of France?", "Paris", "Paris or Lyon", "unsure"),
    ("Capital of France?", "Paris", "The answer is simple. It is Paris.", "correct"),
    ("Capital of France?", "Paris", "Here is the answer:\nFrance has one. It is Paris.", "correct"),
    ("Which state?", "Oklahoma", "Oklahoma\nQuestion: And next?\nAnswer: Texas", "correct"),
    ("Which city?", "Łódź", "Lodz", "correct"),
    ("Which grade?", "A-", "A+", "wrong"),
    ("Capital of France?", "Paris", "A comparison is hard.", "wrong"),
    ("Which country?", "Austria", "Australia", "unsure"),
    ("Which country?", "the United Kingdom", "It was made in the UK.", "correct"),
    ("Which state?", "North Carolina", "South Carolina", "wrong"),
    ("Who wrote it?", "Mary Wollstonecraft Shelley", "Mary Shelley wrote it.", "correct"),
    ("Who wrote it?", "Mary Shelley", "Percy Shelley wrote it.", "unsure"),
    ("Who wrote it?", "Mary Shelley", "Shelley", "correct"),
    ("Who wrote it?", "Mary Shelley", "Jane Austen wrote it.", "wrong"),
    ("Who wrote it?", ["Lewis Carroll", "Charles Dodgson"], "Charles Dodgson", "correct"),
    ("Where is it?", "Lyon, France", "It is in Lyon.", "correct"),
    ("Which war?", "World War II", "World War 2", "correct"),
    ("Which war?", "World War II", "World War I", "unsure"),
    ("Which one?", "Vitamin A", "Vitamin C", "wrong"),
    ("Which part?", "the left ventricle wall", "the right ventricle wall", "unsure"),
    ("Which colours?", "red, green, blue", "Blue, green and red", "correct"),
    ("Which colours?", "red, green, blue", "red and green", "wrong"),
    ('Write "hgvfjngz" backwards.', "zgnjfvgh", "The answer is zgnjfvg.", "wrong"),
    ("What is the plural of fox?", "foxes", "fox", "wrong"),
    ("Which language?", "C++", "It is C.", "wrong"),
    ("首都?", "北京", "首都是北京。", "correct"),
    ("Spell 'stop' backwards.", "pots", 'The word "stop" backwards is "pots".', "correct"),
    ("Spell 'level' backwards.", "level", 'The word "level" backwards is "levle".', "wrong"),
    ("What is the 2nd letter of cat?", "a", 'It is a vowel, "a".', "correct"),
    ("What is the 2nd letter of cat?", "a", "It is a consonant, t.", "wrong"),
    ("Write hello in upper case.", "HELLO", "hello", "wrong"),
    (
        "Name Sam's city.\nZoe lives in Lima. Sam lives in Rome.",
        "Rome",
        "Sam lives in Rome",
        "correct",
    ),
    ("What is the second word in: fig, oak, elm?", "oak", "In fig, oak, elm it is elm.", "wrong"),
    (TALL, "Cy", "Cy is the shortest.", "correct"),
    (TALL, "Cy", "Ann is taller than Bob and Cy, so the shortest is Bob.", "wrong"),
    ("Is a whale a fish or a mammal?", "mammal", "A whale is a fish, not a mammal.", "wrong"),
    ("Is a whale a fish or a mammal?", "mammal", "A whale is a mammal.", "correct"),
]


@pytest.mark.parametrize(
    ("question", "reference", "response", "status"),
    NUMBERS + CHOICES + DATES + LISTS + MATHS + PHRASES,
)
def test_status(question, reference, response, status):
    assert verdict(question, reference, response).status == status


def test_formatting_is_not_an_error_and_the_span_is_shown():
    found = verdict("How much?", "18", "She makes 9 * 2 = $18.00 a day.")
    assert (found.score, found.extracted, found.feedback) == (1, "$18.00", None)


def test_a_failure_has_a_reason_made_by_rule():
    found = verdict(SUM, "42", "The sum of 12 and 30 is 43.")
    assert (found.score, found.extracted, found.graded_by) == (0, "43", "rule")
    assert found.feedback == "Answered 43; expected 42."


@pytest.mark.parametrize(
    ("response", "status"),
    [
        ("The answer is 42.\n\nQuestion: What is 1 + 1?\nThe answer is 2.", "correct"),
        ("It is 41.\nQ: What is 40 + 2?\nA: 42", "wrong"),
        ("Q: What is 1 + 1?\nA: 2\nQ: What is 12 + 30?\nA: 42\nQ: What is 2 + 2?\nA: 4", "correct"),
        ("42<|im_end|>\n<|im_start|>user\nAnd 7?", "correct"),
        ("The answer is 42. It has 2 digits, and half of it is 21.", "correct"),
        ("The answer is 42.\nThe answer is 17.", "unsure"),
        ("A: First, 10 + 30 = 40. Then 40 + 2 = 42. The answer is 42.", "correct"),
        ("Answer: The sum is 42. It is more than 10 + 30 = 40.", "correct"),
        ("A: There are 4 tens to begin with. Add the rest. The answer is 42.", "correct"),
        ("Answer: Let us add them step by step.\n12 + 30 = 42", "correct"),
        ("Sure! Let me restate it.\n**Problem:** Add 12 and 30.\n12 + 30 = 42", "correct"),
    ],
)
def test_the_span_is_this_questions_own_answer(response, status):
    assert verdict(SUM, "42", response).status == status


@pytest.mark.parametrize(
    ("response", "flags", "status"),
    [
        ("<think>12 + 30 = 42, I think", {}, "truncated"),
        ("<think>It is 42.</think>43", {}, "wrong"),
        ("<answer>42</answer>\n<reasoning>Add them.</reasoning>", {}, "correct"),
        ("<|channel|>analysis<|message|>Answer: 41<|channel|>final<|message|>42", {}, "correct"),
        (
            "Let us see. " * 60 + "So they come to 42 when the two are added up in full",
            {},
            "correct",
        ),
        ("Perhaps 43.</think>\n42", {}, "correct"),
        ("", {"truncated": True, "reasoning": "It is 42"}, "truncated"),
        ("First take 12 + 10 = 22, and", {"truncated": True}, "truncated"),
        ("It is 42. To see why, take", {"truncated": True}, "correct"),
        ("The answer is 43. To see why, take", {"truncated": True}, "wrong"),
        ('{"reasoning": "First take 12 + 10 = 22', {}, "truncated"),
        ("", {"refused": True}, "refused"),
        ("I'm sorry, but I can't help with that.", {}, "refused"),
        ("I can't help with homework, but it is 42.", {}, "correct"),
        ("I don't know.", {}, "unanswered"),
        ("  ", {}, "unanswered"),
    ],
)
def test_a_reply_without_an_answer_says_why(response, flags, status):
    found = verdict(SUM, "42", response, **flags)
    assert (found.status, found.score) == (status, float(status == "correct"))
    if status != "correct":
        assert status_of(Reply(response, **flags)) == status


def test_faults_of_the_pipeline_get_no_score():
    failed = verdict(SUM, "42", "", error="HTTP 500")
    assert (failed.status, failed.score, failed.feedback) == ("error", None, "HTTP 500")
    assert verdict(SUM, [], "42").status == verdict(SUM, " ", "42").status == "unscored"


@pytest.mark.parametrize(("response", "score"), [(" YES\n", 1), ("yes", 0), ("YES.", 0)])
def test_an_exact_match_takes_the_whole_reply(response, score):
    assert verdict("Say YES.", "YES", response, extra={"match": "exact"}).score == score


@pytest.mark.parametrize("choices", [["Mars", "Jupiter"], '["Mars", "Jupiter"]'])
@pytest.mark.parametrize("reference", ["B", "Jupiter", "1"])
def test_a_choices_column_gives_the_options(choices, reference):
    scores = [
        verdict(
            "Which is larger, Mars or Jupiter?", reference, said, extra={"choices": choices}
        ).score
        for said in ("Mars is smaller than Jupiter.", "Mars is larger than Jupiter.")
    ]
    assert scores == [1, 0]


def test_a_solvers_reference_allows_no_near_miss():
    assert verdict("Which?", "stnalp", "stnapl").status == "unsure"
    assert verdict("Which?", "stnalp", "stnapl", task="reverse").status == "wrong"


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("$1,000.00", "1000", True),
        ("1/2", "50%", True),
        ("The Nile.", "nile", True),
        ("True", "yes", True),
        ("2021-03-05", "March 5, 2021", True),
        ("[1, 2]", "1, 2", True),
        ("(B)", "B", True),
        (r"\sqrt{8}", r"2\sqrt2", True),
        ("2, 1", "1, 2", False),
        ("Paris", "Paris Hilton", False),
        ("2021", "March 2021", False),
        ("12.5", "12.54", False),
        ("5 kg", "5 km", False),
        ("-3", "3", False),
    ],
)
def test_same_answer(a, b, same):
    assert same_answer(a, b) == same_answer(b, a) == same


@pytest.mark.parametrize("task", [None, "mean"])
@pytest.mark.parametrize("reference", ["7.71428571428571", "7.714285714285714", "54/7"])
def test_a_rounding_of_endless_decimals_is_no_failure(reference, task):
    expected = {"7.71": "unsure", "7.72": "wrong", "8": "wrong", "7.7144": "wrong"}
    expected |= dict.fromkeys(["7.7143", "7.714286", "It is 54/7."], "correct")
    assert {r: verdict("The mean?", reference, r, task=task).status for r in expected} == expected


@pytest.mark.parametrize(
    ("question", "reference", "response", "status"),
    [
        ("Give pi to 10 decimal places.", "3.1415926536", "3.14", "wrong"),
        ("Round the mean to 2 decimal places.", "7.71428571428571", "7.71", "unsure"),
        ("How much?", "0.30000000000000004", "0.3", "correct"),
        ("Add 12 and 30.", "42", "30 + 12", "wrong"),
        ("Add twelve and thirty.", "42", "The answer is 30 + 12.", "wrong"),
        ("Add 12 and 30.", "42", "30 + 12 = 42", "correct"),
        ("Multiply 6 by 7.", "42", "7 * 6", "wrong"),
        ("Multiply 6 by 7.", "42", r"\boxed{7 \times 6}", "wrong"),
        ("Subtract 12 from 30.", "18", "30-12", "wrong"),
        ("Divide 12 by 4.", "3", "12/4", "wrong"),
        ("Divide 12 by 4.", "3", r"The quotient is \frac{12}{4}.", "wrong"),
        ("Divide 10 by 4.", "2.5", "10 / 4", "wrong"),
        ("Divide 10 by 4.", "2.5", "10/4", "wrong"),
        ("Divide 12 by 4.", "3", "12/4 = 3", "correct"),
        ("3 of 8 balls are red. What share is red?", "0.375", "3/8", "correct"),
        ("How many subsets have 10 items?", "1024", "2^10", "correct"),
        ("What is the chance of heads?", "0.5", r"\frac{1}{2}", "correct"),
        ("Which country?", "USA", "United States", "unsure"),
        ("Which country?", "U.S.A.", "It is the United States.", "unsure"),
        ("Which country?", "UK", "United Kingdom", "unsure"),
        ("Which country?", "United States", "USA", "unsure"),
        ("Which country?", "USA", "United Kingdom", "wrong"),
        ("Which country?", "USA", "South Africa", "wrong"),
        ("Which error means a missing page?", "404", "Error: 429 Too Many Requests", "wrong"),
        ("What is 400 + 29?", "429", "Error: 429 Too Many Requests", "correct"),
        ("What does f(0) give?", "one way", "Error: division by zero", "wrong"),
        ("Why did he quit?", "illness", "Too many requests came from his boss.", "wrong"),
    ],
)
def test_what_only_looks_right_or_wrong(question, reference, response, status):
    assert verdict(question, reference, response).status == status


@pytest.mark.parametrize("reference", ["42", "Paris"])
@pytest.mark.parametrize(
    "response",
    [
        "Error: 429 Too Many Requests",
        "Request timed out.",
        "openai.RateLimitError: You exceeded your current quota.",
        "503 Service Unavailable",
        "Error code: 500 - {'message': 'Try later'}",
    ],
)
def test_a_logged_failed_call_gets_no_score(reference, response):
    found = verdict("What is it?", reference, response)
    assert (found.status, found.score) == ("error", None)
