"""The dashboard without a browser."""

import json

from streamlit.testing.v1 import AppTest

from regress_core.dashboard.link import Analysis, Source, encode
from regress_core.datasets.samples import SAMPLES
from regress_core.site import SITE


def token(sample="abalone", view=None, language=None, **options):
    spec = SAMPLES[sample] | options
    return encode(
        Analysis.of(source=Source.of(name=sample), spec=spec, view=view or {}, language=language)
    )


def opened(page, link=None):
    app = AppTest.from_file(str(SITE / "app.py"), default_timeout=120)
    if link:
        app.query_params["a"] = link
    return turned(app, page)


def turned(app, page):
    return settled(app.switch_page(f"pages/{page}.py").run())


def settled(app):
    assert not app.exception, (app.exception[0].value, *app.exception[0].stack_trace[-6:])
    return app


def uploaded(content, name="table.csv", app=None):
    app = turned(app, "data") if app else opened("data")
    raw = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
    return settled(app.file_uploader[0].set_value((name, raw, "text/csv")).run())


def change(app, view=None, **options):
    analysis = app.session_state["analysis"]
    app.session_state["analysis"] = analysis.replace(
        spec=analysis.spec.replace(**options), view=view or {}
    )


def panel(app):
    """The live panel's last message, with its parts in place of their ids."""
    sent = [one.proto.bytes for one in app.get("bidi_component") if one.proto.bytes]
    if not sent:
        return None
    message = json.loads(sent[-1], parse_constant=_refuse)
    parts = message["parts"]
    blocks = [parts[name] for area in ("side", "above", "below") for name in message[area]]
    return message | {"blocks": blocks, "text": json.dumps(blocks, ensure_ascii=False)}


def _refuse(constant):
    raise AssertionError(f"A browser cannot parse {constant}")


def errors(app):
    return " ".join(one.value for one in app.error).replace("\\", "").replace("\u2060", "")
