"""Users' own corpora: parallel ones, and labelled ones."""
