"""How people greet, sign off and abbreviate in a few languages, and which of them a text is in."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """Lists are written with `|` between their items."""

    script: str
    """The first word of its letters' Unicode names."""
    marks: str
    """A pattern for common words or letters that tell it from the others of its script."""
    greetings: str
    sign_offs: str
    small_talk: str
    """Pairs of a user's turn and the reply, with `>` between them."""
    short_forms: str = ""
    """Pairs of a phrase and its form in a chat, with `>` between them."""


def _words(words: str) -> str:
    return rf"\b(?:{'|'.join(words.split())})\b"


ENGLISH = Language(
    "LATIN",
    _words(
        "the what how which who why when where my you is are does did can have"
        " and of to it this with for not i"
    ),
    "Hi,|Hello!|Hey there,|Good morning.|Hi, quick one:|Hello, sorry to bother you.",
    "Thanks!|Thank you.|Thanks in advance.|Cheers|Many thanks and best regards|Sent from my phone",
    "Is anyone there?>Yes. How can I help?|One moment, someone is at the door.>No problem.",
    "you>u|your>ur|are>r|please>pls|because>cuz|want to>wanna|thanks>thx|about>abt|people>ppl"
    "|something>smth|without>w/o|with>w/|what is>whats|what's>whats|i am>im|i'm>im|i've>ive"
    "|do not>dont|don't>dont|does not>doesnt|doesn't>doesnt|did not>didnt|didn't>didnt"
    "|cannot>cant|can't>cant|isn't>isnt|hasn't>hasnt|haven't>havent|wasn't>wasnt",
)
LANGUAGES = (
    ENGLISH,
    Language(
        "LATIN",
        "[¿¡ñ]|" + _words("el los las qué cómo cuál cuándo dónde quién puedo tengo una por del y"),
        "Hola,|¡Buenos días!|Buenas, una consulta:",
        "¡Gracias!|Gracias de antemano.|Un saludo",
        "¿Hay alguien ahí?>Sí. ¿En qué puedo ayudar?|Un momento, llaman a la puerta.>Sin problema.",
        "por favor>porfa|por qué>xq|porque>xq|qué>q|que>q|también>tmb|para>pa|por>x",
    ),
    Language(
        "LATIN",
        "ß|"
        + _words(
            "der die ist und ich nicht wie wer wann warum welche[mnrs]? meine? eine? wurde von"
        ),
        "Hallo,|Guten Tag!|Hallo, kurze Frage:",
        "Danke!|Vielen Dank im Voraus.|Viele Grüße",
        "Ist jemand da?>Ja. Wie kann ich helfen?|Moment, es klingelt an der Tür.>Kein Problem.",
        "vielleicht>vllt|eigentlich>eig|ich habe>ich hab|gibt es>gibts|geht es>gehts|nicht>nich",
    ),
    Language(
        "LATIN",
        _words(
            "les est je pas une quel(?:le)?s? pourquoi combien où mon vous du et dans pour avec"
        ),
        "Bonjour,|Salut !|Bonjour, petite question :",
        "Merci !|Merci d'avance.|Cordialement",
        "Il y a quelqu'un ?>Oui. Comment puis-je aider ?|Un instant, on sonne.>Pas de souci.",
        "s'il vous plaît>svp|pourquoi>pk|beaucoup>bcp|quelque chose>qqch|toujours>tjrs|dans>ds",
    ),
    Language(
        "LATIN",
        "ão|ões|" + _words("você meu minha uma quem onde quantos eu foi é ao"),
        "Olá,|Bom dia!|Oi, uma dúvida:",
        "Obrigado!|Agradeço desde já.|Abraços",
        "Tem alguém aí?>Sim. Como posso ajudar?|Um momento, estão à porta.>Sem problema.",
        "você>vc|por favor>pfv|porque>pq|por que>pq|também>tbm|quando>qdo|que>q",
    ),
    Language(
        "LATIN",
        _words("è che di non perché mio mia sono quanti della gli cosa"),
        "Ciao,|Buongiorno!|Salve, una domanda:",
        "Grazie!|Grazie in anticipo.|Cordiali saluti",
        "C'è qualcuno?>Sì. Come posso aiutare?|Un attimo, suonano alla porta.>Nessun problema.",
        "perché>xché|comunque>cmq|non>nn|per>x|che>ke",
    ),
    Language(
        "CYRILLIC",
        "[ыэё]|" + _words("что как[а-я]* когда где почему сколько кто"),
        "Здравствуйте!|Привет!|Добрый день.",
        "Спасибо!|Заранее спасибо.|С уважением",
        "Тут есть кто-нибудь?>Да. Чем помочь?|Минуту, звонят в дверь.>Хорошо.",
        "пожалуйста>пжл|спасибо>спс|сейчас>щас|сколько>скока|только>тока|что>че",
    ),
    Language(
        "CJK",
        "[的吗么哪谁了是我怎多少]",
        "你好，|您好！|你好，想问一下：",
        "谢谢！|麻烦了，谢谢。",
        "在吗？>在的，请讲。|稍等，有人敲门。>好的，不着急。",
    ),
    Language(
        "HIRAGANA",
        "[ぁ-ん]",
        "こんにちは。|お世話になっております。",
        "よろしくお願いします。|ありがとうございます。",
        "どなたかいますか？>はい、どうぞ。|少し待ってください。>承知しました。",
    ),
    Language("HANGUL", "[가-힣]", "안녕하세요.", "감사합니다.", "계세요?>네, 말씀하세요."),
    Language("ARABIC", "[ةأإ]", "مرحبًا،|السلام عليكم،", "شكرًا.", "هل من أحد هنا؟>نعم، تفضل."),
    Language("DEVANAGARI", "है|क्या|में", "नमस्ते,", "धन्यवाद।", "कोई है?>जी हाँ, बताइए।"),
)
_SAMPLE = 400


def script_of(text: str) -> str:
    """The script of most letters. Any other outweighs Latin, in which names are often left."""
    scripts = Counter(
        unicodedata.name(letter, "").partition(" ")[0]
        for letter in text[:_SAMPLE]
        if letter.isalpha()
    )
    if scripts["HIRAGANA"]:  # Japanese has Chinese characters too.
        return "HIRAGANA"
    return max(scripts, key=lambda name: scripts[name] * (1 if name == "LATIN" else 4), default="")


def language_of(text: str) -> Language | None:
    """The language with the most marks in the text. None if there is no clear winner."""
    script, sample = script_of(text), text[:_SAMPLE].lower()
    marks = Counter(
        {each: len(re.findall(each.marks, sample)) for each in LANGUAGES if each.script == script}
    )
    ranked = (+marks).most_common(2)
    is_clear = ranked and (len(ranked) == 1 or ranked[0][1] > ranked[1][1])
    return ranked[0][0] if is_clear else None


def pairs_in(listed: str) -> list[tuple[str, str]]:
    return [
        (first, second) for item in listed.split("|") if item for first, second in [item.split(">")]
    ]
