"""The languages whose negations and number formats the rules know."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from probewidgets.core.parsing.prose import FILLER, UNSPACED, fold


@dataclass(frozen=True)
class Language:
    """What the rules know of one language. Each list of words is separated by spaces."""

    common: str
    """Frequent words that say nothing by themselves."""
    doubts: str = ""
    """Negations, and the words for "but", "or", "wrong" and "sorry"."""
    numerals: str = ""
    """How its number words begin. They are noticed, and not read."""
    decimal_mark: Literal[".", ","] = ","
    script: str = ""
    """A pattern for its letters, if they are not Latin."""

    @cached_property
    def filler(self) -> frozenset[str]:
        return frozenset(fold(self.common).split())

    def doubts_in(self, text: str) -> Iterator[re.Match[str]]:
        return re.finditer(_any_of(self.doubts, end=r"(?!\w)"), text, re.I)

    def has_numeral(self, text: str) -> bool:
        return re.search(_any_of(self.numerals, end=""), text, re.I) is not None


def _any_of(words: str, end: str) -> str:
    spaced = "|".join(words.split())
    return spaced if UNSPACED.search(spaced) else rf"(?<!\w)(?:{spaced}){end}"


ENGLISH = Language(" ".join(FILLER), decimal_mark=".")
_OTHERS = (
    Language(
        "der die das den dem des ein eine einer einen ist sind war waren wurde wurden wird und von "
        "mit für auf zu im es hat wie was wer wo wann welche welcher welches welchem viel viele "
        "nicht sich bei aus nach antwort",
        r"nicht kein\w* nie niemals nein weder statt sondern aber oder falsch entschuldigung",
        r"null eins zwei drei vier fünf sechs sech sieb acht neun zehn elf zwölf zwanzig \w+zig "
        r"\w*hundert \w*tausend",
    ),
    Language(
        "el la los las un una es son fue era de del en y que qué cuál quién cuántos cuántas cuánto "
        "cuándo dónde cómo por para con se su al respuesta",
        r"no ni nunca jamás ning[uú]n\w* tampoco sino pero o incorrect[oa] fals[oa] perdón",
        r"cero uno\b dos\b tres cuatro cinc seis siete ocho nueve diez dieci once doce trece "
        r"catorce quince veint treinta \w+enta\b \w*cien mil\b",
    ),
    Language(
        "le la les l un une est sont était de des du d en et que qui quel quelle quels combien "
        "quand où pour avec dans au ce c cela il fait font pas réponse",
        r"ne n(?=['’]) pas non ni jamais aucun\w* mais ou faux fausse pardon plutôt",
        r"zéro deux trois quat cinq six sept huit neuf dix onze douze treize quinze seize vingt "
        r"trente quarante soixante cents?\b mille",
    ),
    Language(
        "il lo la gli le un una è sono era di del della e che chi qual quale quanto quanti quando "
        "dove per con nel non risposta",
        r"non no né mai nessun\w* ma bensì invece o oppure sbagliat[oa] fals[oa] scusa",
        r"zero uno\b due tre\b quatt cinqu sei\b sett otto nove dieci \w+dici vent trent \w+anta "
        r"\w*cento mille",
    ),
    Language(
        "o os a as um uma é são foi era de do da dos em na e que quem qual quanto quantos quando "
        "onde para com não resposta",
        r"não nem nunca jamais nenhum\w* mas ou errad[oa] fals[oa] desculpe",
        r"zero dois duas três quat cinc seis sete oito nove dez onze doze treze quinze vinte "
        r"trinta \w+enta\b cem\b \w*cento mil\b",
    ),
    Language(
        "de het een is zijn was van en dat wat wie welke hoeveel waar wanneer voor met op niet "
        "antwoord",
        "niet geen nee nooit noch maar of fout onjuist sorry",
        r"nul één twee drie vier vijf zes zeven acht negen tien elf twaalf \w+tig \w*honderd",
    ),
    Language(
        "este sunt fost a au un o de din în la și şi cu pe care ce cine când unde câte câți cum "
        "pentru nu al lui",
        r"nu nici\w* ci dar sau greșit fals scuze",
        r"zero unu doi două trei patru cinci șase șapte opt nouă zece \w+zece sut[ăe] mi[ei]\b",
    ),
    Language(
        "bir ve bu ne kaç kim hangi nedir nerede nasıl neden zaman için ile olarak olan da de mi "
        "neresidir kimdir hangisidir değil cevap",
        r"değil\w* yok\w* hayır ama fakat veya yanlış pardon \w+m[ae]z \w+m[ıiuü]yor\w*",
        r"sıfır iki üç dört beş altı\b yedi sekiz dokuz on\b yirmi otuz kırk elli yüz\b bin\b",
    ),
    Language(
        "là của và có được trong các những một gì nào ai bao nhiêu khi ở đã cho với không",
        "không chẳng chưa nhưng hoặc sai",
        r"hai\b ba\b bốn sáu bảy tám chín\b mười mươi trăm nghìn",
    ),
    Language(
        "и в на с по из к о это что кто как был была было ответ",
        r"не нет ни никогда но или неверн\w* извините вместо",
        r"ноль один\b одна\b дв[ае] три\b трид четыр пят шест сем[ьн] восем девя десят сорок сто\b",
        script="(?!.*[іїєґјљњћђџўқғң])[а-яё]",
    ),
    Language(
        "ο η το οι τα του της των και είναι ήταν σε από με για",
        r"δεν όχι μην? ούτε ποτέ αλλά (?-i:ή) λάθος συγγνώμη",
        "μηδέν δύο τρ[ίει] τέσσερ πέντε έξι επτά οκτώ εννέα δέκα είκοσι εκατό χίλι",
        script="[α-ωά-ώ]{3}",
    ),
    Language(
        "في من على إلى هو هي ما أن",
        "و?لا و?ليست? و?لم و?لن بل و?لكن أو خطأ عفوا",
        "صفر واحد اثن ثلاث أربع خمس ست سبع ثمان تسع عشر مائة مئة ألف",
        ".",
        "(?!.*[پچژگکی])[ء-ي]",
    ),
    Language(
        "है हैं था का की के में से को और",
        "नहीं मत बल्कि लेकिन गलत",
        "शून्य दो तीन चार पाँच पांच छह सात आठ नौ दस बीस सौ हज़ार",
        ".",
        "[\u0900-\u097f]",
    ),
    Language(
        "",
        "ไม่ มิใช่ แต่ หรือ ผิด ขอโทษ",
        "ศูนย์ หนึ่ง สอง สาม สี่ ห้า หก เจ็ด แปด เก้า สิบ ร้อย",
        ".",
        "[\u0e00-\u0e7f]",
    ),
    Language(
        "은 는 이 가 을 를 의 에 입 니 다 정 답",
        "아니 아닙 아닌 않 없 틀 하지만 또는 말고 죄송",
        "하나 둘 셋 넷 다섯 여섯 일곱 여덟 아홉 열 스물 십 백",
        ".",
        "[\uac00-\ud7af]",
    ),
    Language(
        "は が の を に で す ま し た 答 え",
        "ない なく ません 違 誤 しかし または いいえ",
        "[〇一二三四五六七八九十百]",
        ".",
        "[\u3040-\u30ff]",
    ),
    Language(
        "是 的 了 在 为 為 有 和 答 案 选",
        "不(?![同断斷仅僅少久列]) [没沒] [并並而绝]非 而是 [错錯] 但 或 抱歉 更正 等等",
        "[零两兩二三四五六七八九十百] 一(?=[个個。]|$)",
        ".",
        "[\u3400-\u9fff]",
    ),
)
_SURELY_ENGLISH = frozenset(
    """the of and what which who how when where why that this these with from it is are was does did
    not you has have many much or but will would there they answer name find solve give
    simplify expand compute label sort list close return think because sorry""".split()
)
_LETTERS = re.compile(r"(?<!\\)\b[^\W\d_]+")
_NOT_LATIN = re.compile(r"[^\W\d_a-zA-Zµºª\u00c0-\u024f\u1e00-\u1eff]")
_SAMPLE = 300


def language_of(question: str, response: str) -> Language | None:
    """The language of a response, judged with its question if need be. None if it is unknown."""
    response = response[:_SAMPLE]
    telling = response if " " in response else question[-_SAMPLE:] + " " + response
    if telling.isascii() and len(_SURELY_ENGLISH.intersection(telling.lower().split())) > 1:
        return ENGLISH
    # The response alone decides if it has two telling words. Otherwise its question has a say.
    for text, least in ((response, 2), (f"{question[-_SAMPLE:]} {response}", 1)):
        words = _LETTERS.findall(text)
        is_unspaced = words and all(map(UNSPACED.match, words))
        if is_unspaced or (
            not text.isascii() and len(_NOT_LATIN.findall(text)) > max(len(words), 3)
        ):
            scripts = (each for each in _OTHERS if each.script)
            return next((each for each in scripts if re.search(each.script, text.lower())), None)
        # In a response, "Los" and "Die" may be parts of names.
        said = {word.lower() for word in words if least == 1 or word.islower()}
        english = said & (_SURELY_ENGLISH | FILLER - {"i"} if text.isascii() else _SURELY_ENGLISH)
        votes = [(len(english), ENGLISH), *((len(said & own), each) for own, each in _COMMON)]
        count, language = max(votes, key=lambda vote: vote[0])
        is_telling = not english and any(len(word) > 4 for word in said & language.filler)
        if count >= least + (language is not ENGLISH and not is_telling):
            return language
    small = [word for word in words if word.islower() and len(word) > 1]
    return ENGLISH if english or len(small) < 2 + "".join(small).isascii() else None


_COMMON = [(frozenset(each.common.split()), each) for each in _OTHERS if not each.script]
_SCALES = {
    10**2: "百",
    10**3: r"千|천|tausend|mille\b|mila\b|mil\b(?! mill)|тыс\w*|bin\b|nghìn|ngàn|ألف|آلاف|हज़ार|พัน",
    10**4: "万|萬|만|หมื่น",
    10**5: "लाख|แสน",
    10**6: r"mill?[ijhy]?[oóõ][nea]\w*|mio\b|млн|миллион\w*|εκατομμ\w*|triệu|مليون|ล้าน",
    10**7: "करोड़",
    10**8: "亿|億|억",
    10**9: r"mill?[ijy]ar\w*|mil millones|mrd\b|млрд|миллиард\w*|δισεκατομμ\w*|tỷ|مليار",
}
_SCALED = rf"(\d{{1,15}}(?:\.\d{{1,9}})?) ?([千百](?=[万萬亿億]))?({'|'.join(_SCALES.values())})"
_SCALED_RUN = re.compile(rf"(?<![\d.,])(?:{_SCALED}){{1,4}}(?P<rest>\d{{0,4}})", re.I)
_COMMA_DECIMAL = re.compile(
    r"(?<![\d.,])(?:[1-9]\d{0,2}(?:\.\d{3}){1,9}(?:,\d{1,20})?|\d{1,20},\d{1,20})(?![.,]?\d)"
)


def in_plain_figures(text: str, language: Language | None) -> str:
    """With a language's `70.000`, `2,5` and `7万` written as `70000`, `2.5` and `70000`."""
    if language is None or language.decimal_mark == ",":
        text = _COMMA_DECIMAL.sub(lambda n: n[0].replace(".", "").replace(",", "."), text)
    return _SCALED_RUN.sub(_multiplied, text)


def _multiplied(run: re.Match[str]) -> str:
    def size(word: str) -> int:
        return next((n for n, names in _SCALES.items() if re.fullmatch(names, word, re.I)), 1)

    parts = re.findall(_SCALED, run[0], re.I)
    total = sum(Fraction(digits) * size(inner) * size(outer) for digits, inner, outer in parts)
    return str(total + int(run["rest"] or 0))
