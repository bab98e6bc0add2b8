"""`csv` as output: the cells of `tsv`, quoted as RFC 4180 says."""

from typing import Any

from genepipe.formats import tsv


class Writer(tsv.Writer):
    separator = ","

    @staticmethod
    def escape(value: Any) -> str:
        text = tsv.cell(value)
        # In much of Europe a spreadsheet cuts at semicolons, and what follows one could be a formula.
        return '"{}"'.format(text.replace('"', '""')) if "," in text or '"' in text or ";" in text else text
