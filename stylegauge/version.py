VERSION = "0.3.0"

_LIBRARIES = (
    "accelerate",
    "datasets",
    "numpy",
    "sacrebleu",
    "scikit-learn",
    "scipy",
    "tokenizers",
    "torch",
    "transformers",
)


def versions() -> dict[str, str]:
    """What a result was computed with."""
    import platform
    from importlib import metadata

    own = {"stylegauge": VERSION, "python": platform.python_version()}
    return own | {library: metadata.version(library) for library in _LIBRARIES}
