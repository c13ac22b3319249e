"""What the processes of one `accelerate launch` need to agree on. Alone, this loads no torch."""

import atexit
import os
from datetime import timedelta
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
_LONGEST_WAIT = timedelta(days=14)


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


@cache
def _waiting_group() -> Any:
    """The processes, joined on the CPU. They may wait for the main one through an audit or another
    shard's training, and NCCL, which joins GPUs, gives up after ten minutes."""
    import torch.distributed

    atexit.register(_leave)
    return torch.distributed.new_group(backend="gloo", timeout=_LONGEST_WAIT)


def _leave() -> None:
    """Join Gloo's threads while Python still runs. One that frees its last tensor during the
    interpreter's shutdown is killed as it asks for the GIL, which aborts the process."""
    import torch.distributed

    _waiting_group.cache_clear()  # a group's threads end with the last reference to it
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def join() -> None:
    """Every process must call this before the main one works alone: a late one is not awaited."""
    if count() > 1:
        _waiting_group()


def from_main(value: T) -> T:
    """The main process's `value`, however long it takes. Every process must call this."""
    if count() == 1:
        return value
    import torch.distributed

    values = [value]
    torch.distributed.broadcast_object_list(values, src=0, group=_waiting_group())
    return values[0]
