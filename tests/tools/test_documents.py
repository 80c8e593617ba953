import pytest

from probewidgets.tools.documents import Documents


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_document_is_found_however_windows_saved_it(tmp_path, encoding):
    (tmp_path / "hours.txt").write_bytes("Zoé’s café\r\nopens at nine.\r\n".encode(encoding))
    assert Documents(tmp_path)("café") == [("hours.txt", "Zoé’s café\nopens at nine.")]
