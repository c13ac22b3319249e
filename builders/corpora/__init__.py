"""The named corpora. A new one is a file here, and a line in this table.

`bible/` and `custom/` are not in it: they read the user's choice of files, with their own options.
"""

from stylegauge.builders.corpora.protocol import Corpus
from stylegauge.kinds import Kinds

CORPORA = Kinds[Corpus](
    __name__,
    {
        "yelp": "yelp:YELP",
        "amazon": "amazon:AMAZON",
        "captions": "captions:CAPTIONS",
        "paradetox": "paradetox:PARADETOX",
    },
)
