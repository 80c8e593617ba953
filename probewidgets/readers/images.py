"""Images in any form, as `Image.url`s. A web address is passed on, and never fetched."""

import base64
import binascii
import io
import re
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from probewidgets.core.messages import Image
from probewidgets.readers import limits
from probewidgets.readers.values import first_of

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif")
PLACEHOLDER = Image.unreadable("a message has a place for an image, but no image was given")
"""Hugging Face's chats mark where each image of the `images` column goes."""

_SENT_AS_IS = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "GIF": "gif", "WEBP": "webp"}
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
"""Pillow knows more, but reads some of them by starting another program."""
_KEPT = ("http://", "https://", Image.unreadable("").url)
_BASE64 = re.compile(r"(?:iVBORw0KGgo|/9j/|R0lGOD|UklGR)[\w+/=\s]{20}")
"""How a PNG, JPEG, GIF or WebP file starts in base64."""
_HOLDERS = (
    *("bytes", "image_url", "image", "source", "url", "uri", "fileUri", "file_uri"),
    *("data", "base64", "content", "path"),
)


def looks_like_image(item: Any) -> bool:
    """Whether a value is meant as an image, readable or not."""
    item = _source(item)
    if isinstance(item, str):
        named = item.strip().lower().endswith(SUFFIXES)
        return named or item.startswith(("data:image/", *_KEPT)) or bool(_BASE64.match(item))
    return isinstance(item, bytes | Path) or _is_pillow(item)


class ImageReader:
    """Reads the images of one table. One that comes again is read and kept once."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or Path()
        self._urls: dict[str | bytes | Path, str] = {}

    def url(self, item: Any) -> str:
        """Of a path, bytes, base64, an address, a Pillow image, or a record that holds one."""
        source = _source(item)
        if not isinstance(source, str | bytes | Path):
            return self._image(source).url
        if source not in self._urls:
            self._urls[source] = self._image(source).url
        return self._urls[source]

    def _image(self, source: Any) -> Image:
        if source is None:
            return PLACEHOLDER
        if isinstance(source, str) and source.strip().startswith(_KEPT):
            return Image(source.strip())
        is_data = isinstance(source, str) and (source.startswith("data:") or _BASE64.match(source))
        is_path = isinstance(source, str | Path) and not is_data
        name = f"the image {str(source)[:200]!r}" if is_path else "an image"
        try:
            if _is_pillow(source):
                return _as_png(source)
            if is_data:
                return _checked(base64.b64decode(source.rpartition(",")[2] + "=="))
            return _checked(self._file(source) if is_path else source)
        except _Refused as refusal:
            return Image.unreadable(f"{name} {refusal}")
        except (OSError, ValueError, TypeError, SyntaxError, EOFError, binascii.Error):
            return Image.unreadable(f"{name} is damaged, or is not {', '.join(_FORMATS)}")

    def _file(self, source: str | Path) -> bytes:
        text = str(source).strip()
        text = unquote(text.removeprefix("file://")) if text.startswith("file://") else text
        paths = (self._folder / Path(t).expanduser() for t in (text, text.replace("\\", "/")))
        path = next((path for path in paths if path.is_file()), None)
        if path is None:
            raise _Refused("was not found; a path starts from the data file's folder")
        with path.open("rb") as file:
            return file.read(limits.MAX_IMAGE_BYTES + 1)


class _Refused(Exception):
    """Why an image is not read, as the end of a sentence about it."""


def _source(item: Any) -> Any:
    while isinstance(item, dict):
        item = first_of(item, *_HOLDERS)
    return bytes(item) if isinstance(item, bytearray | memoryview) else item


def _is_pillow(item: Any) -> bool:
    return hasattr(item, "getbands") and hasattr(item, "save")


def _checked(data: bytes) -> Image:
    """The file as it is if services take its format, and otherwise as PNG."""
    import PIL.Image

    _require_few_bytes(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = PIL.Image.open(io.BytesIO(data), formats=_FORMATS)
    except PIL.Image.DecompressionBombError:
        raise _Refused(f"has more than {limits.MAX_IMAGE_PIXELS:,} pixels") from None
    with picture:
        if (kind := _SENT_AS_IS.get(picture.format or "")) is None:
            return _as_png(picture)
        _require_few_pixels(picture)
        # Both find a file that is cut off, at a fraction of the cost of decoding all of it.
        if kind == "png":
            picture.verify()
        else:
            picture.draft(None, (1, 1))
            picture.load()
    return Image.of_bytes(data, f"image/{kind}")


def _as_png(picture: Any) -> Image:
    _require_few_pixels(picture)
    fits = picture.mode in ("1", "L", "LA", "P", "RGB", "RGBA")
    (picture if fits else picture.convert("RGB")).save(file := io.BytesIO(), "PNG")
    _require_few_bytes(data := file.getvalue())
    return Image.of_bytes(data, "image/png")


def _require_few_bytes(data: bytes) -> None:
    if len(data) > limits.MAX_IMAGE_BYTES:
        raise _Refused(f"is larger than {limits.MAX_IMAGE_BYTES // 2**20} MiB")


def _require_few_pixels(picture: Any) -> None:
    if picture.width * picture.height > limits.MAX_IMAGE_PIXELS:
        raise _Refused(f"has more than {limits.MAX_IMAGE_PIXELS:,} pixels")
