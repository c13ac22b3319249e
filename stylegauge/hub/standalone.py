"""A metric's script, with flat copies of the stylegauge files that it imports, however indirectly.

Those files import one another as `from stylegauge.package.module import name`. One that reads a
data file does so as `Path(__file__).with_name("NAME").read_text("utf-8")` or `.read_bytes()`, and
gets the content itself in that place: evaluate downloads nothing but Python files.
"""

import ast
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

_DATA = re.compile(
    r'Path\(__file__\)\s*\.with_name\("([^"]+)"\)\s*\.(read_text\("utf-8"\)|read_bytes\(\))'
)
# evaluate finds these lines even in a string, where they import nothing, so torch stays optional.
_LISTING = (
    "\n\n# evaluate downloads only the files that this script names.\n_HELPERS = '''\n{}'''\n"
)


def standalone(script: Path) -> tuple[str, dict[str, str]]:
    """The script's text, and each helper's text by its file name."""
    text, waiting = _rewritten(script)
    helpers: dict[str, str] = {}
    while waiting:
        name, path = waiting.popitem()
        if name not in helpers:
            helpers[name], imported = _rewritten(path)
            waiting |= imported
    if unnamed := sorted(name for name in helpers if f"\nfrom .{name} import" not in text):
        text += _LISTING.format("".join(f"from .{name} import *\n" for name in unnamed))
    return text, {f"{name}.py": helpers[name] for name in sorted(helpers)}


def _rewritten(path: Path) -> tuple[str, dict[str, Path]]:
    """A file's text with relative imports, and the files that those name."""
    text = path.read_text("utf-8")
    lines, imported = text.split("\n"), {}
    for line, module in _our_imports(ast.parse(text)):
        spec = find_spec(module)
        if not (
            spec and spec.origin and spec.parent != module and f"from {module} " in lines[line]
        ):
            raise ImportError(f"{path}:{line + 1} must be `from stylegauge.….MODULE import NAME`.")
        name = "_".join(reversed(module.split(".")[1:]))
        imported[name] = Path(spec.origin)
        lines[line] = lines[line].replace(f"from {module} ", f"from .{name} ")
    text = _DATA.sub(lambda m: _literal(path.with_name(m[1]), "bytes" in m[2]), "\n".join(lines))
    if "__file__" in text:
        raise ImportError(f"{path} reads a file in a way that cannot be published. See {__name__}.")
    return text, imported


def _literal(path: Path, is_binary: bool) -> str:
    """Hexadecimal digits, as raw bytes might spell something that evaluate takes for an import."""
    if is_binary:
        return f'bytes.fromhex("{path.read_bytes().hex()}")'
    return repr(path.read_text("utf-8"))


def _our_imports(node: ast.AST) -> Iterator[tuple[int, str]]:
    """(line from 0, module) for each import of stylegauge that can run."""
    match node:
        case ast.If(test=ast.Name(id="TYPE_CHECKING")):
            return
        case ast.ImportFrom(module=str(module)) | ast.Import(names=[ast.alias(name=module)]):
            if module.partition(".")[0] == "stylegauge":
                yield node.lineno - 1, module
    for child in ast.iter_child_nodes(node):
        yield from _our_imports(child)
