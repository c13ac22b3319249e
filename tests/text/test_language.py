import pytest

from stylegauge import UserError
from stylegauge.text.language import ENGLISH, is_translated, languages_known_to, languages_of

HEADLINES = [
    "Council Approves Harbour Bridge Plan",
    "Storm Closes Mountain Roads",
    "Bakery Wins Regional Prize",
    "Rail Strike Enters Second Week",
    "Museum Unveils Viking Hoard",
    "Bank Cuts Mortgage Rates",
    "Teen Breaks Swimming Record",
    "Farmers Fear Dry Summer",
    "Mayor Denies Budget Claims",
    "FIRE DESTROYS EMPTY WAREHOUSE",
]
DUTCH = [
    "de soep was koud en we zijn weggegaan",
    "het is hier in de winter erg rustig",
    "ik had een kamer met uitzicht op het water",
    "dat was de beste film van het jaar",
]


@pytest.mark.parametrize(
    "texts",
    [
        HEADLINES,
        ["lol idk what u mean", "omg thats sooo cool!!!", "yeah im gonna go w/ him"],
        ["thou shalt not muzzle the ox when he treadeth out corn"],
        [*HEADLINES, DUTCH[0]],
        [*HEADLINES, *["123", "", "..."] * 10],
        [],
    ],
    ids=["headlines", "slang", "archaic", "one slip", "no letters", "nothing"],
)
def test_english_passes(texts):
    assert languages_of(texts) == ENGLISH


@pytest.mark.parametrize(
    "texts",
    [
        DUTCH,
        HEADLINES + DUTCH,
        ["die Suppe war kalt und ich bin gegangen, was sonst"],
        ["la soupe était froide et je suis parti"],
        ["суп был холодным и я ушёл"],
        ["这碗汤非常冷"],
    ],
    ids=["Dutch", "a mixture", "German", "French", "Russian", "Chinese"],
)
def test_another_language_fails(texts):
    assert languages_of(texts) != ENGLISH


def test_only_a_default_model_is_known_to_be_english():
    assert (
        languages_known_to("distilgpt2")
        == languages_known_to("distilbert/distilgpt2@main")
        == ENGLISH
    )
    assert languages_known_to("sentence-transformers/LaBSE") is None


def test_languages_are_named_with_the_commonest_first():
    russian = [f"вчера мы долго гуляли по городу номер {n} и очень устали" for n in range(30)]
    german = [f"gestern sind wir lange durch die Stadt Nummer {n} gelaufen" for n in range(10)]
    assert languages_of(russian) == ("ru",) and languages_of(german + russian) == ("ru", "de")


def test_the_users_language_is_taken_in_any_usual_spelling():
    assert languages_of(["the cat sat"], "pt-BR, DE") == ("pt", "de")
    with pytest.raises(UserError, match="no code of a language"):
        languages_of([], "German")


def test_a_translation_is_told_from_a_free_rewrite():
    source = "the soup was cold and nobody came to our table"
    assert is_translated(source, "die Suppe war heiß und alle kamen zu unserem Tisch", ENGLISH)
    assert not is_translated(source, "everything arrived piping hot, with quick service", ENGLISH)
