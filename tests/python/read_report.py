"""Reads a report as its usual reader would, and prints JSON: the elements that it has, and each text in it."""

import json
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
from markdown_it import MarkdownIt

Part = tuple[str, str]
"""An element's or attribute's name, and its text."""


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.parts: list[Part] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.parts += [(tag, ""), *((f"@{name}", "") for name, _ in attrs)]

    def handle_data(self, data: str) -> None:
        self.parts.append(("text", data))


def read(file: Path) -> Iterator[Part]:
    if file.suffix == ".xlsx":
        for sheet in openpyxl.load_workbook(file):
            cells = (cell for row in sheet.iter_rows() for cell in row if cell.value is not None)
            yield from ((cell.data_type, str(cell.value)) for cell in cells)
    elif file.suffix == ".xml":
        for element in ElementTree.parse(file).iter():
            yield from ((element.tag, text) for text in [element.text or "", *element.attrib.values()])
    else:
        text = file.read_text(encoding="utf-8")
        yield from Page(MarkdownIt("gfm-like").render(text) if file.suffix == ".md" else text).parts


parts = list(read(Path(sys.argv[1])))
json.dump({"elements": sorted({name for name, _ in parts}), "texts": [text for _, text in parts]}, sys.stdout)
