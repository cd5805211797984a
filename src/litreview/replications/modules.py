"""Finds the papers' modules and reads them as text, so that none is imported."""

import ast
import hashlib
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import resolve_name
from pathlib import Path

from litreview.schema import unknown_choice

PACKAGE = "litreview.replications"
ROOT = Path(__file__).parent

# Parts of the syntax tree that do not change what the code computes.
_INERT_FIELDS = {"annotation", "returns", "type_comment", "kind", "ctx"}


def paper_modules() -> dict[str, str]:
    """Each slug's module. A subject's own helpers start with an underscore."""
    files = (path for path in ROOT.glob("*/[!_.]*.py") if path.parent.name != "common")
    return {
        path.stem.replace("_", "-"): f"{PACKAGE}.{path.parent.name}.{path.stem}"
        for path in sorted(files, key=lambda path: path.stem)
    }


def module_of(slug: str) -> str:
    modules = paper_modules()
    if slug not in modules:
        raise unknown_choice("slug", "replication", slug, modules)
    return modules[slug]


def _file(module: str) -> Path:
    return ROOT.joinpath(*module.split(".")[2:]).with_suffix(".py")


def _source(module: str) -> str:
    return _file(module).read_text(encoding="utf-8")


@lru_cache(maxsize=32)
def _parse(source: str) -> ast.Module:
    return ast.parse(source)


def description(slug: str) -> dict[str, str]:
    """The docstring's Markdown by "## " heading. What precedes the first is under ""."""
    docstring = ast.get_docstring(_parse(_source(module_of(slug)))) or ""
    lead, *sections = docstring.split("\n## ")
    parts = (section.partition("\n") for section in sections)
    return {"": lead.strip()} | {heading.strip(): body.strip() for heading, _, body in parts}


def definition(reference: str) -> str:
    """The source of a top-level "module:name"; "" if there is none any more."""
    module, _, name = reference.partition(":")
    source = _source(module) if _is_paper_code(module) else ""
    for node in _parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            start = min(part.lineno for part in (node, *node.decorator_list))
            return "\n".join(source.split("\n")[start - 1 : node.end_lineno])
    return ""


def _is_paper_code(module: str) -> bool:
    """True for the modules inside the folders, and so not for the harness."""
    parts = module.split(".")
    is_inside = module.startswith(f"{PACKAGE}.") and len(parts) > 3
    return is_inside and all(map(str.isidentifier, parts)) and _file(module).is_file()


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, without the expressions, which are most of a tree and import nothing."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


def _imports(module: str, tree: ast.Module) -> Iterator[str]:
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield base
            yield from (f"{base}.{alias.name}" for alias in node.names)


def _is_prose(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def canonical(node: object) -> str:
    """The code without layout, docstrings and annotations, in a form of our own.

    `ast.dump` will not do: each Python version adds fields or changes how empty ones print.
    """
    if isinstance(node, list):
        return f"[{','.join(canonical(item) for item in node if not _is_prose(item))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = dict(ast.iter_fields(node))
    if isinstance(node, ast.JoinedStr):  # some versions pad f-strings with empty pieces
        fields["values"] = [part for part in node.values if getattr(part, "value", None) != ""]
    kept = (
        f"{name}={canonical(value)}"
        for name, value in sorted(fields.items())
        if name not in _INERT_FIELDS and value is not None and value != []
    )
    return f"{type(node).__name__}({','.join(kept)})"


def _trees(slug: str) -> dict[str, ast.Module]:
    """The paper's module and all paper code that it imports, directly or not."""
    trees: dict[str, ast.Module] = {}
    waiting = [module_of(slug)]
    while waiting:
        if (module := waiting.pop()) not in trees:
            trees[module] = _parse(_source(module))
            waiting += filter(_is_paper_code, _imports(module, trees[module]))
    return trees


_canonical_module = lru_cache(maxsize=32)(canonical)  # many papers share the same helpers


def code_hash(slug: str) -> str:
    code = sorted(map(_canonical_module, _trees(slug).values()))
    return hashlib.sha256("\n".join(code).encode()).hexdigest()[:16]


def libraries(slug: str) -> set[str]:
    """The top-level packages that the paper's code imports."""
    trees = _trees(slug).items()
    return {name.partition(".")[0] for module, tree in trees for name in _imports(module, tree)}
