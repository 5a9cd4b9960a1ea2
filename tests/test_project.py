"""The rules that hold the project together: layers, catalogues, documents and packaging."""

import ast
import graphlib
import os
import re
import string
import subprocess
import sys
import tarfile
import zipfile
from collections import Counter
from functools import cache
from pathlib import Path
from typing import get_args

import pytest
from pydantic_core.core_schema import ErrorType

from benchmarks.serving import ROOT
from regress_core.model.spec import Spec
from regress_core.solvers.registry import SOLVERS
from regress_core.text import catalogue

LAYERS = [
    "tables", "datasets", "linalg", "terms", "design", "inference", "solvers", "model",
    "diagnostics", "studies", "figures", "export", "api", "dashboard",
]  # fmt: skip
SOURCES = [*ROOT.glob("regress_core/**/*.py"), *ROOT.glob("pages/**/*.py")]
SUBJECTS = sorted(path.stem for path in ROOT.glob("regress_core/text/en/*.toml"))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    for path in ROOT.glob("regress_core/**/*.py"):
        _, part, *_ = path.relative_to(ROOT).parts
        above = LAYERS[LAYERS.index(part) + 1 :] if part in LAYERS else LAYERS
        banned = ("streamlit", "pages", *(f"regress_core.{layer}." for layer in above))
        if part not in ("cli.py", "__init__.py"):
            assert not [name for name in imports(path) if name.startswith(banned)], path


def test_no_modules_import_each_other_even_late_or_for_types():
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in SOURCES}
    graph = {
        module: {one for name in imports(path) for one in (name, name.rpartition(".")[0])}
        & modules.keys()
        for module, path in modules.items()
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(modules)


def test_a_class_name_has_one_meaning():
    code = "\n".join(path.read_text(encoding="utf-8") for path in SOURCES)
    names = Counter(re.findall(r"(?m)^class ([A-Z]\w*)", code))
    assert [name for name, count in names.items() if count > 1] == []


def entries(tree, prefix):
    """Each key with its slots. A plural entry counts as one."""
    if isinstance(tree, str) or set(tree) == {"one", "other"}:
        text = tree if isinstance(tree, str) else tree["other"]
        yield prefix, {name for _, name, _, _ in string.Formatter().parse(text) if name}
    else:
        for key, branch in tree.items():
            yield from entries(branch, f"{prefix}.{key}")


def everything(language):
    return dict(entry for name in SUBJECTS for entry in entries(catalogue(language, name), name))


def test_the_catalogues_hold_the_same_keys_and_slots():
    assert everything("zh") == everything("en")


def spellings():
    """The words that the code spells out, and its f-strings as patterns with a group a slot."""
    report = (ROOT / "regress_core/export/report.html").read_text(encoding="utf-8")
    words = set(re.findall(r"""["']([\w.-]+)["']""", report))
    # pydantic names the reasons for which it refuses an option.
    words |= {part for kind in get_args(ErrorType) for part in (kind, kind.split("_")[0])}
    patterns = {re.escape(stem) + "(.+)" for stem in words if stem.endswith(".")}
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant):
                words.add(str(node.value))
            elif isinstance(node, ast.AnnAssign):
                words.add(ast.unparse(node.target))
            elif isinstance(node, ast.JoinedStr):
                parts = [getattr(part, "value", None) for part in node.values]
                pattern = "".join(re.escape(p) if isinstance(p, str) else "(.+)" for p in parts)
                if re.search(r"[a-z]{2}|\\\.", pattern):
                    patterns.add(pattern)
    return words, [re.compile(pattern) for pattern in patterns]


def test_every_key_in_the_code_exists_and_every_key_is_used():
    files = [*SOURCES, ROOT / "regress_core/export/report.html"]
    code, keys = "\n".join(path.read_text(encoding="utf-8") for path in files), everything("en")
    asked = re.findall(r"""\b(?:say|words|Note|InputError)\(\s*["']([\w.-]+\w)["']""", code)
    assert set(asked) - set(keys) == set()
    words, patterns = spellings()

    @cache
    def spelt(key):
        """Whole, or by an f-string each of whose slots is spelt in turn."""
        matches = filter(None, (pattern.fullmatch(key) for pattern in patterns))
        return key in words or any(all(map(spelt, match.groups())) for match in matches)

    assert [key for key in keys if not spelt(key)] == []


def test_every_solver_and_option_has_its_labels_and_its_line_in_the_manual():
    terms, manual = catalogue("en", "term"), (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert set(terms["solver"]) == set(terms["about"]) == set(SOLVERS)
    options = set(Spec.model_fields) - {"version"}
    assert set(terms["option"]) == set(terms["option_help"]) == options
    assert set(terms["stat"]) == set(terms["stat_help"])
    assert [name for name in (*options, *SOLVERS) if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    "page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda p: p.name
)
def test_a_documents_examples_run_and_its_links_lead_somewhere(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").symlink_to(ROOT / "data")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(block, names)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        subprocess.run(["bash", "-ec", block], env=os.environ | {"PATH": path}, check=True)


def test_the_kernels_also_run_as_plain_python():
    program = (
        "import regress_core as rc\n"
        "for solver in ('lasso', 'elastic-net', 'sgd'):\n"
        "    steps = 500 if solver == 'sgd' else None\n"
        "    fit = rc.fit(rc.sample('advertising'), 'sales', solver=solver, steps=steps)\n"
        "    print(*fit.solution.coef)"
    )
    answers = [
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"NUMBA_DISABLE_JIT": off}
        ).split()
        for off in "01"
    ]
    assert list(map(float, answers[0])) == pytest.approx(list(map(float, answers[1])), rel=1e-7)


def test_the_packages_hold_the_product_and_the_wheel_runs_from_anywhere(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with (
        tarfile.open(next(tmp_path.glob("*.tar.gz"))) as source,
        zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel,
    ):
        names = [*source.getnames(), *wheel.namelist()]
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {
            "regress_core",
            "regress_lab",
        }
        wheel.extractall(tmp_path / "site")
    assert not [name for name in names if re.search(r"__pycache__|\.venv|_cache/|secrets", name)]
    assert "regress_core/_site/.streamlit/config.toml" in names

    program = (
        "from regress_core.site import SITE\n"
        "from streamlit.testing.v1 import AppTest\n"
        "import sys; sys.path.insert(0, str(SITE))\n"
        "app = AppTest.from_file(str(SITE / 'app.py'), default_timeout=60).run()\n"
        "drawn = app.get('bidi_component')[-1].proto.bytes\n"
        "print(SITE, len(app.exception), b'shell_weight' in drawn)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, text=True
    )
    assert printed.split() == [str(tmp_path / "site/regress_core/_site"), "0", "True"]
