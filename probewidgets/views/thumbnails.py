"""Small copies of a case's pictures. A web address is shown as text, and never fetched."""

import hashlib
import io
import threading

from probewidgets.core.messages import Image
from probewidgets.core.records import Json
from probewidgets.views.shared import shared

SIDE = 320
"""Pixels along a thumbnail's longer side."""
MAX_PIXELS = 50_000_000
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_REMEMBERED = 2_000

# By digest, since `lru_cache` would keep each full picture alive as its key.
_made: dict[bytes, str | None] = {}
_lock = threading.Lock()


def picture_json(image: Image) -> dict[str, Json]:
    """A `thumbnail` as a data URL, or else a `text` that says why there is none."""
    if image.problem:
        return {"text": f"Unreadable image: {image.problem[:300]}"}
    if not image.url.startswith("data:"):
        return {"text": f"Image at {image.url[:300]} (not fetched)"}
    key = hashlib.blake2b(image.url.encode(errors="replace"), digest_size=16).digest()
    with _lock:
        if key not in _made:
            if len(_made) >= _REMEMBERED:
                del _made[next(iter(_made))]
            _made[key] = _thumbnail(image)
        url = _made[key]
    return {"thumbnail": shared(url)} if url else {"text": "An image that cannot be shown"}


def _thumbnail(image: Image) -> str | None:
    from PIL import Image as Pillow
    from PIL import ImageOps

    file = io.BytesIO()
    try:
        with Pillow.open(io.BytesIO(image.data or b""), formats=_FORMATS) as full:
            if full.width * full.height > MAX_PIXELS:
                return None
            full.draft("RGB", (SIDE, SIDE))
            small = ImageOps.exif_transpose(full).convert("RGBA")
        small.thumbnail((SIDE, SIDE))
        small.save(file, "WEBP", quality=60, method=2)
    except (OSError, ValueError, SyntaxError, Pillow.DecompressionBombError):
        return None
    return Image.of_bytes(file.getvalue(), "image/webp").url
