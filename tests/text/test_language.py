import pytest

from stylegauge.text.language import is_english_only, looks_english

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
    assert looks_english(texts)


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
    assert not looks_english(texts)


def test_only_a_default_model_is_known_to_be_english():
    assert is_english_only("distilgpt2") and is_english_only("distilbert/distilgpt2@main")
    assert not is_english_only("sentence-transformers/LaBSE")
