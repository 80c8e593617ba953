"""CSV and TSV, with whichever separator they have."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from probewidgets.errors import InputError
from probewidgets.readers import formulas, grids, limits, numeric
from probewidgets.readers.table import Options, Table

_SEPARATORS = (",", ";", "\t", "|")
_OPENS_WITH_QUOTATION = re.compile(r'(?<![^\t\n])"[^"\t\n]++"[^"\t\n]')


def read(text: str, source: str, options: Options) -> Table:
    """The separator is the one under which the header names the most known columns."""
    limits.require_size(source, "the number of lines", text.count("\n"), limits.MAX_ROWS)
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))

    def fit(separator: str) -> tuple[int, bool, int, int]:
        top = list(islice(grids.filled(_rows(text[:200_000], separator, source)), 200))
        at, known = grids.find_header(top, options)
        width = len(top[at][1]) if top else 0
        late = not known and grids.has_late_header(top, options)
        overlong = sum(len(cells) > width for _, cells in top[at:])
        return known, late, -overlong, width

    separator, table = max(_SEPARATORS, key=fit), Table.of([], source, "line")
    if is_unquoted := separator == "\t" and _is_unquoted_tsv(text, source):
        table.notes.append("read its double quotes as text, since they do not enclose cells")
    rows = _rows(text, separator, source, strict=True, quoted=not is_unquoted)
    table = grids.table_of(rows, table, options, ragged=False)
    numeric.prepare(table, options, separator)
    return table


def _is_unquoted_tsv(text: str, source: str) -> bool:
    """Plain TSV has no quoting, so a cell may read `"Hamlet" is by whom?`.

    It takes such a cell, and the same number of tabs in every line.
    """
    if not _OPENS_WITH_QUOTATION.search(text):
        return False
    return len({line.count("\t") for line in _lines(text, source) if line.strip()}) == 1


def _rows(
    text: str, separator: str, source: str, *, strict: bool = False, quoted: bool = True
) -> Iterator[grids.Row]:
    reader = csv.reader(
        _lines(text, source),
        delimiter=separator,
        skipinitialspace=True,
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    line = 1
    try:
        for cells in reader:
            yield line, [formulas.restored(cell) if "'" in cell else cell for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{source}, line {line}: a cell is longer than {limits.MAX_LINE_CHARACTERS:,} "
                'characters. Shorten it, or close the " that it starts with.'
            ) from error
        raise InputError(
            f'{source}, line {line}: {error}. A cell that starts with " must end with one, and '
            'write each " inside it twice.'
        ) from error


def _lines(text: str, source: str) -> Iterator[str]:
    """Not through `io.StringIO`, which would copy the text at four bytes a character."""
    for number, line in enumerate(re.finditer(r".*\n|.+", text), 1):
        if (length := line.end() - line.start()) > limits.MAX_LINE_CHARACTERS:
            what = f"the length of line {number}"
            limits.require_size(source, what, length, limits.MAX_LINE_CHARACTERS)
        yield line[0]
