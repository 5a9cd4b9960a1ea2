"""A visitor without a browser, speaking Streamlit's protocol to a server on loopback."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

PATIENCE = 60


class Client:
    def __init__(self, url: str, socket: ClientConnection, page: str, query: str) -> None:
        self.url, self.socket, self.page, self.query = url, socket, page, query
        self.session = self.uploader = self.panel = self.fragment = ""
        self.outline: dict[str, Any] = {}
        self.parts: dict[str, Any] = {}
        self.sequence = 0

    def _rerun(self) -> BackMsg:
        message = BackMsg()
        message.rerun_script.query_string, message.rerun_script.page_name = self.query, self.page
        return message

    async def _exchange(self, message: BackMsg, until: str = "script_finished") -> ForwardMsg:
        await self.socket.send(message.SerializeToString())
        async with asyncio.timeout(PATIENCE):
            while True:
                received = ForwardMsg.FromString(await self.socket.recv(decode=False))
                kind = received.WhichOneof("type")
                if kind == "new_session":
                    self.session = received.new_session.initialize.session_id or self.session
                elif kind == "delta":
                    self._note(received.delta)
                elif (
                    kind == until
                    and received.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
                ):
                    return received

    def _note(self, delta: Any) -> None:
        element = delta.new_element
        kind = element.WhichOneof("type")
        if kind == "exception" or (kind == "alert" and element.alert.format == element.alert.ERROR):
            raise RuntimeError(element)
        if kind == "file_uploader":
            self.uploader = element.file_uploader.id
        if kind == "bidi_component" and element.bidi_component.bytes:
            self.panel, self.fragment = element.bidi_component.id, delta.fragment_id
            self.outline = json.loads(element.bidi_component.bytes)
            self.parts |= {
                name: part for name, part in self.outline["parts"].items() if "stops" in part
            }

    async def open(self, page: str | None = None) -> None:
        self.page = page or self.page
        await self._exchange(self._rerun())

    async def move(self, share: float) -> None:
        """Set the panel's first slider and let go, then wait for the charts."""
        slider = self.parts[self.outline["sliders"][0]["shape"]]
        await self.set(**{slider["name"]: slider["stops"][int(share * len(slider["stops"]))]})

    async def set(self, **values: float) -> None:
        message = self._rerun()
        self.sequence += 1
        request = {"sequence": self.sequence, "values": values, "done": True}
        message.rerun_script.fragment_id = self.fragment
        message.rerun_script.widget_states.widgets.add(
            id=self.panel, json_value=json.dumps({"request": request})
        )
        await self._exchange(message)
        if self.outline["answers"] != self.sequence:
            raise RuntimeError("The move was not answered.")

    async def upload(self, content: bytes) -> None:
        asking = BackMsg()
        asking.file_urls_request.session_id = self.session
        asking.file_urls_request.file_names.append("table.csv")
        urls = (await self._exchange(asking, "file_urls_response")).file_urls_response.file_urls[0]
        await asyncio.to_thread(self._put, urls.upload_url, content)
        message = self._rerun()
        state = message.rerun_script.widget_states.widgets.add(
            id=self.uploader
        ).file_uploader_state_value
        state.uploaded_file_info.add(
            name="table.csv", size=len(content), file_id=urls.file_id, file_urls=urls
        )
        await self._exchange(message)

    def _put(self, path: str, content: bytes) -> None:
        with requests.Session() as http:
            http.trust_env = False
            token = http.get(f"{self.url}/_stcore/health").cookies["_streamlit_xsrf"]
            files = {"file": ("table.csv", content)}
            http.put(
                self.url + path, files=files, headers={"X-Xsrftoken": str(token)}
            ).raise_for_status()


@asynccontextmanager
async def visitor(url: str, page: str, query: str = "") -> AsyncIterator[Client]:
    address = f"{url.replace('http', 'ws', 1)}/_stcore/stream"
    async with connect(
        address, max_size=None, proxy=None, open_timeout=PATIENCE, ping_interval=None
    ) as socket:
        client = Client(url, socket, page, query)
        await client.open()
        yield client
