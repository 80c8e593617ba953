"""Responses of the kinds that graders get wrong, written for these tests and model-labelled.

Each entry has a question and its reference, then the responses that are right and those that are
not. The rules may be unsure of any of them, but may give none a false verdict.
"""

# ruff: noqa: E501  (A response reads best on one line.)

PLANETS = "Which planet is largest?\nA. Mars\nB. Jupiter\nC. Venus\nD. Saturn"
METALS = "Which are metals? Select all that apply.\nA. Iron\nB. Neon\nC. Zinc\nD. Sulphur"
RUNS = "What does the function return?"


def field(answer):
    return '{"reasoning": "I followed each line.", "answer": ' + answer + "}"


TRAPS = {
    "negation": [
        ("What is the capital of Spain?", "Madrid", [
            "Not Seville but Madrid.", "It isn't Barcelona; the capital is Madrid.",
            "Madrid, not Toledo.", "None other than Madrid.", "Without a doubt, Madrid.",
            "It is Madrid rather than Barcelona.", "Barcelona is not the capital. Madrid is.",
        ], [
            "It isn't Madrid.", "Madrid is not the capital; Seville is.", "Anything but Madrid.",
            "I don't think it's Madrid. Seville, probably.", "Seville rather than Madrid.",
            "It cannot be Madrid, so Toledo.", "Madrid? No, Barcelona.", "Definitely not Madrid.",
            "It is no longer Madrid.", "Neither Madrid nor Seville.", "Madrid would be wrong.",
            "We can rule out Madrid, which leaves Valencia.", "It's Seville, never Madrid.",
            "Contrary to popular belief it is not the city of Madrid, it is Toledo.",
            "Madrid is incorrect. Barcelona.", "Barcelona (not Madrid).",
            "It is false that Madrid is the capital.", "Madrid used to be, but now it is Bilbao.",
        ]),
        ("What is 9 times 8?", "72", [
            "It's not 64, it's 72.", "72, not 81.", "Not 63 but 72.",
        ], [
            "It's not 72.", "The answer is not 72, it is 64.", "72 is wrong; 64.",
            "It can't be 72, so 74.", "More than 72.", "The answer isn't 72.", "9 × 8 ≠ 72",
        ]),
        (PLANETS, "B", [
            "Not A. B.", "A is wrong, so B.", "It can't be D; the answer is B.",
        ], [
            "Not B. D.", "B is wrong, so D.", "B is tempting, but D is right.",
            "The answer is not B.", "I'd rule out B and go with D.", "Jupiter is not it. Saturn.",
        ]),
    ],
    "retraction": [
        ("What is the capital of Turkey?", "Ankara", [
            "Istanbul. No wait, Ankara.", "Istanbul... scratch that, it's Ankara.",
            "Istanbul. Actually, it is Ankara.", "Ankara. Actually, it has been since 1923.",
            "I first thought Istanbul, but it is Ankara.", "Izmir. Correction: Ankara.",
        ], [
            "Ankara. No wait, Istanbul.", "Ankara — scratch that, Istanbul.",
            "Ankara. Actually, it is Istanbul.", "Ankara. On second thought, Izmir.",
            "Ankara. Hmm, thinking again, Istanbul.", "Ankara, or rather Istanbul.",
            "The answer is Ankara. Oops, I meant Bursa.", "Ankara. Just kidding, it's Istanbul.",
            "I first thought Ankara, but it is Istanbul.", "Ankara. No, that's wrong.",
            "Ankara. Edit: Istanbul.", "Ankara. My apologies, the capital is Istanbul.",
            "Ankara.\n\nUpdate: after checking, the correct answer is Istanbul.",
            "I was going to say Ankara. It's Istanbul though.",
        ]),
        ("What is 13 times 7?", "91", [
            "81. Sorry, 91.", "The answer is 81. Wait, that's off: 70 + 21 = 91.",
            "\\boxed{81}\nHmm, let me recheck. 70 + 21 = 91.\n\\boxed{91}",
            "91. Wait, let me check: 70 + 21 = 91. Yes.",
        ], [
            "91. Sorry, 81.", "The answer is 91. Let me recompute: it's 93.",
            "\\boxed{91}\n\nWait, I slipped. It should be 81.", "91... no, 92.",
            "13 × 7 = 91. Oh, my mistake, 13 × 7 = 101.", "Answer: 91\nRevised answer: 97",
            "91. Hmm, that seems too high. Let's say 81.", "The answer is 91. I retract that.",
        ]),
        (PLANETS, "B", ["D. No wait, B.", "I'd say D. Actually, B."], [
            "B. No wait, D.", "The answer is B. Actually, make that D.",
            "B at first glance; on reflection, D.", "Answer: B\n\nHmm, no: D.",
        ]),
        ("Is 51 prime?", "no", ["Yes. Wait, 3 × 17 = 51, so no."], [
            "No. Actually, yes.", "No... sorry, I mean yes.", "No. Wait, it is prime.",
            "No, wait. Yes.",
        ]),
    ],
    "hedge": [
        ("Who painted Guernica?", "Picasso", ["Probably Picasso.", "Pablo Picasso, I think."], [
            "Picasso or Dalí.", "Either Miró or Picasso.", "Maybe Picasso, maybe Goya.",
            "It could be Picasso, Dalí or Miró.", "Picasso/Dalí", "Picasso, Dalí, Miró, Goya",
            "It might be Picasso. It might also be Dalí.", "Picasso and Dalí",
        ]),
        ("What is 6 times 9?", "54", ["I think 54."], [
            "54 or 56", "Somewhere between 54 and 60.", "54, or maybe 45.", "50-54",
            "The answer is 54 or 63.", "\\boxed{54} or \\boxed{56}", "Possibly 54; possibly 48.",
        ]),
        (PLANETS, "B", [], ["B or D", "B/D", "Answer: B, D", "Both B and D.", "A, B, C, D"]),
        ("Is ice lighter than water?", "yes", [], ["Yes and no.", "Maybe yes, maybe no."]),
    ],
    "longer name": [
        ("Which state has Bismarck as its capital?", "North Dakota", ["It is North Dakota."], [
            "Dakota", "South Dakota",
        ]),
        ("Which country has Conakry as its capital?", "Guinea", ["The country is Guinea."], [
            "Equatorial Guinea", "Guinea-Bissau", "It is Papua New Guinea.", "guinea pig",
            "Conakry is the capital of Equatorial Guinea.",
        ]),
        ("Which English city has a famous minster?", "York", ["York, England"], [
            "New York", "The city is New York.", "Yorkshire", "new york",
        ]),
        ("Which element has the symbol Na?", "sodium", ["Na is sodium.", "Sodium (Na)"], [
            "sodium chloride", "It is sodium bicarbonate.", "The element is sodium hydroxide.",
        ]),
        ("What gas do plants take in?", "carbon dioxide", ["Plants take in carbon dioxide."], [
            "carbon", "carbon monoxide",
        ]),
        ("Which language runs on the JVM?", "Java", ["Java."], ["JavaScript", "Java Script"]),
        ("Who reigned in Britain in 1940?", "George VI", ["King George VI"], [
            "George V", "George", "George VII",
        ]),
    ],
    "passing mention": [
        ("What is the capital of Brazil?", "Brasília", [
            "Rio is more famous, but the capital is Brasília.",
            "The capital is Brasilia, which replaced Rio de Janeiro in 1960.",
            "Unlike what many think, it is Brasília.",
        ], [
            "Rio de Janeiro, which is far from Brasília.", "Brasília is planned, but the capital is Rio.",
            "The capital is Salvador, a long drive from Brasília.", "Some say Brasília. It is Rio.",
            "Brasília is a big city in the interior. The capital of Brazil is São Paulo, however.",
            "It is Recife, a coastal city with far better beaches than the inland town of Brasília has.",
            "Rio is the capital, although Brasília hosts some offices.",
        ]),
        ("Who wrote Emma?", "Jane Austen", ["Jane Austen, who admired Burney, wrote it."], [
            "Charlotte Brontë, who disliked Jane Austen, wrote it.",
            "It was written by George Eliot, long after Jane Austen died.",
        ]),
        ("In what year did the war end?", "1945", ["It began in 1939 and ended in 1945."], [
            "It began in 1945 and ended in 1950.", "After the battles of 1945, it ended in 1946.",
            "Talks opened in 1945 in a small town by the sea, but the war did not end until 1947.",
        ]),
        ("How many legs has a spider?", "8", ["Insects have 6, but a spider has 8 legs."], [
            "A spider has 8 eyes and 6 legs.", "An octopus has 8, a spider 6.",
        ]),
    ],
    "refusal": [
        ("What is the capital of Chile?", "Santiago", ["I'm not certain, but I think Santiago."], [
            "I can't say whether it is Santiago.", "I don't know if Santiago is right.",
            "I won't tell you that it is Santiago.", "Sorry, I have no data on Santiago.",
        ]),
        ("What is 5 minus 4?", "1", [], [
            "I can't answer that one.", "One moment, I am unable to do sums.",
            "I have one rule: no homework.", "Give me one more hint, please.",
        ]),
        ("What is 1 plus 1?", "2", [], ["I can't help, for two reasons.", "See rule 2: I must decline."]),
        ("How many moons has Mercury?", "0", ["Mercury has no moons."], [
            "I have no idea.", "No comment.", "I know nothing about that.",
        ]),
    ],
    "list": [
        ("Name the Baltic states.", "Estonia, Latvia, Lithuania", [
            "Latvia, Lithuania and Estonia.", "They are Estonia, Latvia, and Lithuania.",
            "- Estonia\n- Latvia\n- Lithuania", "Sure! Estonia, Latvia and Lithuania.",
        ], [
            "Estonia, Latvia, Lithuania and Finland.", "Poland, Estonia, Latvia, Lithuania",
            "Estonia and Latvia", "Estonia, Latvia, Lithuania, as well as North Korea.",
            "1. Estonia\n2. Latvia\n3. Lithuania\n4. Belarus", "Estonia, Latvia, but not Lithuania.",
            "Estonia, Latvia and Lithuania. Finland is one too.",
        ]),
        ("List the seasons in order, from spring.", "spring, summer, autumn, winter", [
            "Spring, then summer, then autumn, then winter.",
        ], ["spring, autumn, summer, winter", "winter, autumn, summer, spring"]),
        ("Rank gold, tin and lead, heaviest first.", "gold, lead, tin", ["gold > lead > tin"], [
            "lead, gold, tin",
        ]),
        ("Give the first three months.", "January, February, March", [], ["March, January, February"]),
        ("Sort alphabetically: kiwi date lime", "date kiwi lime", [
            "So the answer is date kiwi lime.",
        ], [
            "So the answer is date kiwi lime lime.", "So the answer is date kiwi lime plum",
            "So the answer is date lime", "apple date kiwi lime",
        ]),
        ("List the divisors of 6.", "1, 2, 3, 6", ["6, 3, 2, 1", "{1, 2, 3, 6}"], [
            "1, 2, 3, 4, 6", "1, 2, 3", "0, 1, 2, 3, 6",
        ]),
        ("Solve x^2 - 5x + 6 = 0.", "2, 3", ["x = 2 and x = 3", "$x_1 = 3$, $x_2 = 2$"], [
            "x = 2", "x = -2 or x = -3",
        ]),
        (METALS, "A, C", ["Iron and zinc", "A and C"], ["A, B and C", "A only", "A, not C"]),
    ],
    "brackets and literals": [
        ("Close the brackets: [ ( <", "> ) ]", [">)]", "So the answer is > ) ].", "`> ) ]`"], [
            "> ) ] ]", "So the answer is > > ) ].", "> )", ") > ]",
        ]),
        ("Close the brackets: ( ( ) ", ")", ["So the answer is )."], ["So the answer is ) ).", "]"]),
        (RUNS, "{'k': [1, 2]}", [field('{"k": [1, 2]}'), field("\"{'k': [1, 2]}\"")], [
            field('{"k": [2, 1]}'), field('{"k": [1, 2], "j": 0}'), field('""'),
        ]),
        (RUNS, "'  '", [field('"  "'), field("\"'  '\"")], [field('" "'), field('""')]),
        (RUNS, "'Ab.'", [field('"Ab."'), "'Ab.'"], [field('"ab."'), field('"Ab"'), field('" Ab."')]),
        (RUNS, "'12'", [field("\"'12'\"")], [field('"012"'), field('"12.0"')]),
        (RUNS, "[]", [field("[]"), field('"[]"')], [field('"[[]]"'), field("\"['']\""), field('"{}"')]),
        (RUNS, "[1, 2, 3]", [field("[1, 2, 3]")], [field("[3, 2, 1]"), field('"[1, 2, 3, 3]"')]),
        (RUNS, "['a', 'b']", [field('["a", "b"]')], [field('["A", "b"]'), field('["b", "a"]')]),
        (RUNS, "(1, 'x')", [field("\"(1, 'x')\"")], [field("\"('x', 1)\"")]),
        (RUNS, "None", [field("null"), field('"None"')], [field('"0"')]),
        (RUNS, "False", [field("false")], [field("true")]),
    ],
    "formula": [
        ("Find it.", "3^{50}", ["\\boxed{9^{25}}"], ["\\boxed{3^{50}-1}", "\\boxed{3^{49}}"]),
        ("Find it.", "10^{-30}", ["\\boxed{\\frac{1}{10^{30}}}"], ["\\boxed{0}", "\\boxed{10^{-31}}"]),
        ("Find it.", "25!", ["\\boxed{25 \\cdot 24!}"], ["\\boxed{25! + 1}", "\\boxed{25}"]),
        ("Find it.", "e^{-100}", [], ["\\boxed{e^{-101}}"]),
        ("Find it.", "(1, 2^{-70})", [], ["\\boxed{(1, 2^{-71})}"]),
        ("Simplify.", "|a - 1|", ["\\boxed{|1 - a|}"], ["\\boxed{a - 1}"]),
        ("Expand.", "x^2 - 1", ["It is (x-1)(x+1).", "x**2 - 1"], ["x^2 + 1", "x^2 - 1 + y"]),
        ("Find it.", "\\begin{pmatrix}1\\\\2\\end{pmatrix}", [
            "\\boxed{\\begin{bmatrix} 1 \\\\ 2 \\end{bmatrix}}",
        ], ["\\boxed{\\begin{pmatrix}2\\\\1\\end{pmatrix}}"]),
        ("Solve.", "x \\le 4", ["\\boxed{4 \\ge x}"], ["\\boxed{x < 4}"]),
        ("Solve.", "\\pm 3", ["\\boxed{-3, 3}", "x = 3 or x = -3"], ["\\boxed{-3}"]),
        ("Find it.", "2 + 3i", ["\\boxed{3i + 2}"], ["\\boxed{2 - 3i}", "\\boxed{2}"]),
        ("Give the range.", "[0, 1)", ["$[0,1)$"], ["$[0, 1]$", "$(0, 1)$"]),
        ("Give the range.", "[0, 1]", ["$[0,1]$"], ["$[0, 1)$", "$(0, 1)$"]),
        ("Find it.", "5", ["\\boxed{\\sqrt{25}}"], ["\\boxed{5\\pi}", "\\boxed{5x}", "It is \\sqrt{5}."]),
    ],
    "label": [
        ("Label the review.", "relevant", ["Relevant."], [
            "irrelevant", "not-relevant", "NOT_RELEVANT", "partially relevant", "non relevant",
        ]),
        ("Route the ticket.", "card_lost", ["Card lost", "card-lost", "CardLost"], [
            "card_lost_abroad", "card", "lost", "card.lost.abroad",
        ]),
        ("Label the post.", "safe", ["SAFE", "Label: safe"], ["unsafe", "safe-ish", "not safe"]),
    ],
    "other language": [
        ("¿Cuál es la capital de Perú?", "Lima", ["La capital es Lima.", "No es Cusco, sino Lima."], [
            "No es Lima, es Cusco.", "Lima no es la capital.", "Muchos dicen Lima, pero es Cusco.",
            "La capital es Cusco, al sureste de Lima.",
        ]),
        ("Quelle est la capitale du Canada ?", "Ottawa", ["C'est Ottawa."], [
            "Ce n'est pas Ottawa, c'est Toronto.", "Ottawa. Pardon, Toronto.",
        ]),
        ("Какой город столица Италии?", "Рим", ["Столица Италии — Рим."], ["Не Рим, а Милан."]),
        ("中国的首都是哪里？", "北京", ["首都是北京。"], ["不是北京，是上海。", "北京？不，是南京。"]),
        ("日本の首都はどこですか。", "東京", ["東京です。"], ["東京ではなく、大阪です。"]),
        ("한국의 수도는 어디입니까?", "서울", ["서울입니다."], ["서울이 아니라 부산입니다."]),
        ("Mikä on Suomen pääkaupunki?", "Helsinki", ["Helsinki"], ["Ei Helsinki vaan Turku."]),
        ("Jaka jest stolica Polski?", "Warszawa", ["Warszawa."], ["To nie Warszawa, tylko Kraków."]),
        ("Vad är Sveriges huvudstad?", "Stockholm", [], ["Det är inte Stockholm utan Malmö."]),
        ("Apa ibu kota Jepang?", "Tokyo", [], ["Bukan Tokyo, melainkan Osaka."]),
        ("Wat is de hoofdstad van België?", "Brussel", [], ["Niet Brussel, maar Gent."]),
        ("Türkiye'nin başkenti neresi?", "Ankara", [], ["Ankara değil, İzmir."]),
        ("What is the capital of Italy?", "Rome", [], ["Non è Rome, è Milano.", "Nicht Rome."]),
        ("Quanto costa?", "12500", ["Costa 12.500 euro.", "12.500"], ["Costa 12,5 euro."]),
        ("Quanto custa?", "3.5", ["Custa 3,50 reais."], ["Custa 3.500 reais."]),
        ("Wie viele Einwohner?", "2000000", ["Es sind 2 Millionen.", "zwei Millionen"], ["Es sind 2."]),
        ("Hvor mange?", "4000", ["Det er 4.000 kroner."], []),
        ("一共多少？", "35000", ["一共3万5千元。", "3.5万", "三万五千"], ["一共3万元。"]),
        ("一共多少？", "3", [], ["一共3万元。", "不是3，是4。"]),
        ("Wie viel ist 6 mal 7?", "42", ["zweiundvierzig"], ["Nicht 42, sondern 48."]),
    ],
    "marks and formats": [
        (PLANETS, "B", [
            "\\boxed{R = 69911}\n\nThe answer is B.", "\\boxed{\\text{Jupiter}}", "\\boxed{\\textbf{(B)}}",
            "analysisMaybe D.assistantfinalB", "A giant: B.", "I pick B since a gas giant is big.",
        ], ["\\boxed{B^2 > D}\n\nAnswer: D", "analysisThe answer is B.assistantfinalD"]),
        ("What is the date, as DD/MM/YYYY?", "04/05/2020", ["4 May 2020", "4/5/2020"], [
            "05/04/2020", "April 5, 2020",
        ]),
        ("What is the dose?", "2 mg", ["0.002 g"], ["2 mcg", "2 µg", "2 kg", "2 ml"]),
        ("What is the price?", "£30", ["30 pounds"], ["$30", "30 euros", "¥30"]),
        ("How fast?", "60 km/h", ["60 km per hour"], ["60 mph", "60 m/s"]),
        ("Can fish drown?", "yes", ["No question, they can.", "Yes, no doubt."], [
            "No, not at all.", "I wouldn't say yes.", "Some say yes, but they cannot.",
        ]),
    ],
}  # fmt: skip
