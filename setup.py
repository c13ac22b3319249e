"""Finds the packages. Four top-level folders install under the one name `stylegauge`."""

from setuptools import find_namespace_packages, setup

FOLDERS = {"stylegauge": "stylegauge"} | {
    f"stylegauge.{name}": name for name in ("builders", "cards", "evaluate_modules", "trainers")
}

setup(
    package_dir=FOLDERS,
    packages=[
        name
        for package, folder in FOLDERS.items()
        for name in (package, *(f"{package}.{sub}" for sub in find_namespace_packages(folder)))
    ],
)
