"""Packets of outputs for people to rate.

`study` takes the steps: `screening`, `sample`, `assignment`, `checks`, and then `packets` writes
them. `items` works out what a returned packet holds, from the `ids` alone.
"""
