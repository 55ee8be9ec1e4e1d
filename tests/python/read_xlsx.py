"""Prints a workbook's rows as `sheet|cell|cell`, without empty cells. A formula is an error."""

import sys
import zipfile
from xml.etree import ElementTree

with zipfile.ZipFile(sys.argv[1]) as book:

    def part(name: str) -> ElementTree.Element:
        return ElementTree.fromstring(book.read(f"xl/{name}.xml"))

    texts = ["".join(item.itertext()) for item in part("sharedStrings")]
    for number, sheet in enumerate(part("workbook").iterfind(".//{*}sheet"), start=1):
        cells = part(f"worksheets/sheet{number}")
        if cells.find(".//{*}f") is not None:
            sys.exit("a cell holds a formula")
        for row in cells.iterfind(".//{*}row"):
            values = [texts[int(value.text or "")] for value in row.iterfind(".//{*}v")]
            print(sheet.attrib["name"].split()[0], *values, sep="|")
