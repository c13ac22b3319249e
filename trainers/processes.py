"""What the processes of one `accelerate launch` need to agree on. Alone, this loads no torch."""

import os
from typing import Any, TypeVar

T = TypeVar("T")


def is_main() -> bool:
    return int(os.environ.get("RANK", 0)) == 0


def _state() -> Any:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return None
    from accelerate import PartialState
    from accelerate.utils import parse_flag_from_env

    return PartialState(cpu=parse_flag_from_env("ACCELERATE_USE_CPU"))


def count() -> int:
    return state.num_processes if (state := _state()) else 1


def from_main(value: T) -> T:
    """The main process's `value`. Every process must call this."""
    if count() == 1:
        return value
    from accelerate.utils import broadcast_object_list

    return broadcast_object_list([value])[0]
