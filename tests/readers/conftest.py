import io
import zipfile
from collections.abc import Callable
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def write(tmp_path_factory) -> Callable[..., Path]:
    """Saves text or bytes, by default under a name that says nothing of the format."""
    folder = tmp_path_factory.mktemp("inputs")

    def write(content: str | bytes, name: str = "input") -> Path:
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def zipped() -> Callable[[dict], bytes]:
    def zipped(members: dict) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    return zipped
