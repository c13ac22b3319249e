"""Small changes of style, made by rule. They teach a judge the edits that people make."""

import re
from random import Random


def _table(text: str) -> list[list[str]]:
    return [entry.split("=") for entry in re.split(r"[|\n]", text.strip())]


# Each is the formal wording, and casual ones.
_CASUAL = """
do not=don't,dont|does not=doesn't,doesnt|did not=didn't,didnt|is not=isn't,ain't|are not=aren't
cannot=can't,cant|will not=won't,wont|would not=wouldn't|have not=haven't|was not=wasn't
I am=I'm,im|I have=I've,I got|I will=I'll|I would=I'd|it is=it's,its|that is=that's,thats
you are=you're,ur|they are=they're|he is=he's|she is=she's|there is=there's|we are=we're
you=u,ya|your=ur|are=r|because=cause,cuz|going to=gonna|want to=wanna|have to=gotta|must=gotta
yes=yeah,yep|please=plz|thank you=thanks,thx|people=ppl,folks|and=&,n|with=w/|though=tho
very=really,so,super|extremely=totally,way|many=lots of,tons of|much=a lot|somewhat=kinda
children=kids|child=kid|man=guy,dude|men=guys|woman=chick,girl|women=girls|friend=buddy
mother=mom|father=dad|boyfriend=bf|girlfriend=gf|money=cash|dollars=bucks|television=tv
excellent=awesome|good=cool|great=awesome|attractive=hot,cute|bad=lousy|strange=weird|angry=mad
however=but|therefore=so|perhaps=maybe|probably=prolly|believe=think,guess|enjoy=like,love
receive=get|obtain=get|purchase=buy|require=need|attempt=try|assist=help|discover=find out
things=stuff|simply=just|also=too|approximately=like|prefer=like|difficult=hard,tough|film=flick
"""
_WORDINGS = {formal.lower(): others.split(",") for formal, others in _table(_CASUAL)}
_FORMAL = re.compile(rf"\b({'|'.join(_WORDINGS)})\b", re.IGNORECASE)
_OPENINGS = ("well ", "oh ", "hey ", "yeah ", "ok so ", "umm... ", "omg ", "dude, ", "and ", "but ")
_ENDINGS = ("", "", "!!!", "!", "...", "....", " lol", " haha", " :)", ", right?", " or whatever")
_VERB = re.compile(r"\b(is|was|are|were|will|would|can)\b(?!n't|'t| not| never| no\b)")
_LIKING = re.compile(r"\b(i|we|they) (love|like|recommend|enjoy)\b")

# Each is a bad wording and a good one. Reviews of restaurants have few of these.
_QUALITIES = """
useless=useful|flimsy=sturdy|unreliable=reliable|uncomfortable=comfortable|overpriced=affordable
slow=fast|noisy=quiet|ugly=beautiful|boring=exciting|dull=sharp|weak=strong|confusing=clear
fragile=durable|defective=flawless|inaccurate=accurate|dangerous=safe|unhealthy=healthy
hard to use=easy to use|difficult to clean=easy to clean|too small=the right size|too big=perfect
a waste of money=worth the money|a pain=a pleasure|a disappointment=a bargain|junk=a gem
poorly made=well made|badly designed=cleverly designed|worse than before=better than before
too heavy=light enough|inconvenient=convenient|ineffective=effective|annoying=fun|wrong=right
a problem=a help|a failure=a success|a mistake=a good choice|harsh=gentle|stale=fresh|bad=good
"""
_EVENTS = """
does not work=works|stopped working=still works|never fits=always fits|works poorly=works well
broke in a week=lasted for years|fell apart=held up|does not last=lasts|leaks=does not leak
gave me trouble=gave me no trouble|has many problems=has no problems|failed=never failed
did not help=helped|made things worse=made things better|wastes time=saves time|hurts=never hurts
let me down=did not let me down|cannot do the job=does the job|arrived damaged=arrived intact
gets stuck=does not get stuck|takes forever=takes no time|smells bad=smells nice|lost=won
"""
_VERDICTS = """
hate=love|do not like=like|dislike=like|would not recommend=would recommend|regret=do not regret
will never buy=will buy|cannot use=can use|returned=kept|never use=always use|threw away=enjoy
am unhappy with=am happy with|had problems with=had no problems with|would avoid=would choose
cannot stand=cannot live without|was not impressed by=was impressed by|complain about=praise
"""
_THINGS = """
it,this,that one,the book,the film,this game,the app,the car,my camera,this chair,the new model
the battery,the cable,this jacket,the course,the plan,the machine,this tool,the bag,the medicine
"""
_FRAMES = (
    *("{} .", "{} .", "{} .", "so far {} .", "i think {} .", "after a month , {} ."),
    *("i got one last year and {} .", "as the others said , {} .", "{} , and my wife agrees ."),
    *("{} when we travel .", "compared with the old one , {} .", "for everyday use {} ."),
)


def opposite_opinions(count: int, luck: Random) -> list[tuple[str, str]]:
    """Blame and praise that differ only in the opinion, or in a negation."""
    qualities = _table(_QUALITIES)
    qualities += [[f"not {good}", good] for _, good in qualities]
    qualities += [[bad, f"not {bad}"] for bad, _ in _table(_QUALITIES)]
    kinds = [
        *[("{thing} is {opinion}", qualities), ("{thing} was {opinion}", qualities)],
        *[("{thing} {opinion}", _table(_EVENTS)), ("i {opinion} {thing}", _table(_VERDICTS))],
    ]
    things, pairs = re.split(r"[,\n]", _THINGS.strip()), []
    for _ in range(count):
        (clause, opinions), frame = luck.choice(kinds), luck.choice(_FRAMES)
        thing, opposites = luck.choice(things), luck.choice(opinions)
        low, high = (frame.format(clause.format(thing=thing, opinion=each)) for each in opposites)
        pairs.append((low, high))
    return pairs


def casual(text: str, luck: Random) -> str:
    """One to three habits of casual writing."""

    def reworded(text: str) -> str:
        def swap(match: re.Match) -> str:
            word = luck.choice(_WORDINGS[match[0].lower()]) if luck.random() < 0.7 else match[0]
            return word[0].upper() + word[1:] if match[0][0].isupper() else word

        return _FORMAL.sub(swap, text)

    habits = [
        *[reworded] * 4,
        lambda text: text.upper() if luck.random() < 0.2 else text.lower(),
        lambda text: luck.choice(_OPENINGS).capitalize() + text[:1].lower() + text[1:],
        *[lambda text: text.rstrip(".") + luck.choice(_ENDINGS)] * 2,
    ]
    for habit in luck.sample(habits, luck.randint(1, 3)):
        text = habit(text)
    return text


def negated(praise: str, luck: Random) -> str | None:
    """Only a sentence of one clause, as the rest of another would still be praise."""
    if re.search(r",| and | but | not |n't| never | no ", praise):
        return None
    blame = _LIKING.sub(lambda m: f"{m[1]} {luck.choice(['do not', 'never'])} {m[2]}", praise, 1)
    if blame == praise:
        blame = _VERB.sub(lambda m: f"{m[1]} {luck.choice(['not', 'not', 'never'])}", praise, 1)
    return blame if blame != praise else None
