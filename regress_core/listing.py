"""Sections of code, laid out as a script or as a notebook.

A user's text enters only through `literal`. Comments and Markdown hold nothing but the catalogue's
sentences and numbers, so no name can break out of them.
"""

import json
import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from regress_core.text import say

Paragraphs = list[list[str]]
WIDTH, INDENT = 92, "    "
IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "sm": "import statsmodels.api as sm",
}


def literal(value: Any) -> str:
    """Python source for a value, on one line."""
    if isinstance(value, str):
        return '"' + "".join('\\"' if one == '"' else repr(one)[1:-1] for one in value) + '"'
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{literal(k)}: {literal(v)}' for k, v in value.items())}}}"
    if isinstance(value, pd.Timestamp):
        return f"pd.Timestamp({literal(str(value).removesuffix(' 00:00:00'))})"
    if isinstance(value, float):
        text = repr(float(value))
        return text.removesuffix(".0") if math.isfinite(value) else f'float("{text}")'
    return repr(value)


def column(name: str) -> str:
    return f"data[{literal(name)}]"


def keywords(options: dict[str, Any]) -> list[str]:
    return [f"{name}={literal(value)}" for name, value in options.items()]


def bracketed(opening: str, items: Sequence[str], closing: str) -> list[str]:
    """A call or list on one line if that fits; else with its items on indented lines."""
    if len(line := f"{opening}{', '.join(items)}{closing}") <= WIDTH:
        return [line]
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + len(item) + 2 <= WIDTH:
            lines[-1] += f" {item},"
        else:
            lines.append(f"{INDENT}{item},")
    return [opening, *lines, closing]


def assigned(variable: str, values: Sequence[Any]) -> list[str]:
    return bracketed(f"{variable} = [", [literal(value) for value in values], "]")


def indented(lines: Sequence[str]) -> list[str]:
    return [INDENT + line if line else line for line in lines]


def comment(key: str, /, **values: Any) -> list[str]:
    return _commented(say(f"script.{key}", **values))


def _commented(text: str) -> list[str]:
    if text.isascii() or not re.search("[\u4e00-\u9fff]", text):
        return [f"# {line}" for line in textwrap.wrap(text, WIDTH - 6)]
    # Chinese has no spaces to break at, so each sentence takes a line.
    return [f"# {sentence.strip()}" for sentence in re.findall("[^。]+。?", text)]


@dataclass
class Listing:
    title: str
    introduction: str
    packages: tuple[str, ...]
    sections: list[tuple[str, list[str]]] = field(default_factory=list)
    from_sklearn: dict[str, set[str]] = field(default_factory=dict)

    def section(self, key: str, *paragraphs: Sequence[str]) -> None:
        """Empty paragraphs are left out, and so is a section that has no others."""
        lines = [line for paragraph in paragraphs if paragraph for line in ("", *paragraph)]
        if lines:
            self.sections.append((say(f"script.section.{key}"), lines[1:]))

    def sklearn(self, module: str, *names: str) -> None:
        self.from_sklearn.setdefault(module, set()).update(names)

    def script(self) -> str:
        head = [f"# {self.title}", "#", *_commented(self.introduction), f"#{INDENT}{self._install}"]
        parts = [[*head, "", *self._imports()]]
        for number, (title, lines) in enumerate(self.sections, 1):
            parts.append([f"# --- {number}. {title} ---", "", *lines])
        return "\n\n\n".join("\n".join(part) for part in parts) + "\n"

    def notebook(self) -> str:
        opening = f"# {self.title}\n\n{self.introduction}\n\n`{self._install}`"
        cells = [("markdown", opening), ("code", "\n".join(self._imports()))]
        for number, (title, lines) in enumerate(self.sections, 1):
            cells += [("markdown", f"## {number}. {title}"), ("code", "\n".join(lines))]
        kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
        notebook = {
            "cells": [_cell(place, *cell) for place, cell in enumerate(cells)],
            "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
        return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"

    @property
    def _install(self) -> str:
        return f"pip install {' '.join(self.packages)}"

    def _imports(self) -> list[str]:
        code = "\n".join(line for _, lines in self.sections for line in lines)
        return [
            *(line for alias, line in IMPORTS.items() if re.search(rf"\b{alias}\.\w", code)),
            *(
                f"from sklearn.{module} import {', '.join(sorted(names))}"
                for module, names in sorted(self.from_sklearn.items())
            ),
        ]


def _cell(place: int, kind: str, text: str) -> dict[str, Any]:
    source = text.splitlines(keepends=True)
    cell = {"cell_type": kind, "id": f"cell-{place}", "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell
