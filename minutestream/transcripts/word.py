"""The text of a Word document. Its layout is then recognised like that of any text file."""

import io
import zipfile
import zlib
from typing import NoReturn
from xml.parsers import expat

from minutestream.errors import InputError
from minutestream.transcripts.limits import (
    DOCX_ATTRIBUTES,
    DOCX_NAMESPACE_CHARACTERS,
    DOCX_TAGS,
    UNPACKED_DOCX_BYTES,
    check_size,
)

SIGNATURE = b"PK\x03\x04"

_W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main "
_BODY, _PARAGRAPH, _RUN, _TEXT, _ROW, _CELL = (f"{_W}{name}" for name in ("body", "p", "r", "t", "tr", "tc"))
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}ptab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_NOT_WORD = "it is a ZIP archive, but not a Word document. Unpack it, or save it as .docx or .csv."


def text_of(data: bytes) -> str:
    """The XML is read as a stream. As a tree, a small file of empty elements would take gigabytes."""
    try:
        archive, body = zipfile.ZipFile(io.BytesIO(data)), _Body()
        unpacked = sum(entry.file_size for entry in archive.infolist())
        check_size("unpacked, the document", unpacked, UNPACKED_DOCX_BYTES, "bytes")
        parser = _parser()
        parser.StartElementHandler, parser.EndElementHandler = body.start, body.end
        parser.CharacterDataHandler = body.characters
        parser.Parse(_part(archive, _main_part(archive)), True)
    except (zipfile.BadZipFile, zlib.error, EOFError, expat.ExpatError) as error:
        raise InputError("the Word document is cut off or damaged. Download it again.") from error
    except (LookupError, RuntimeError, ValueError, OSError) as error:  # a missing part, a password, an unknown method
        raise InputError(_NOT_WORD) from error
    if not body.is_found:
        raise InputError(_NOT_WORD)
    return "\n".join(body.lines)


def _main_part(archive: zipfile.ZipFile) -> str:
    parser, relationships = _parser(), list[dict[str, str]]()
    parser.StartElementHandler = lambda _, attributes: relationships.append(attributes) if attributes else None
    parser.Parse(_part(archive, "_rels/.rels"), True)
    targets = [each["Target"] for each in relationships if each.get("Type", "").endswith("/officeDocument")]
    return targets[0].lstrip("/")


def _part(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the format allows no other
        raise InputError(_NOT_WORD)
    with archive.open(entry) as part:
        xml = part.read(entry.file_size)  # without a size, all is unpacked first, whatever the entry declares
    check_size("the document", xml.count(b"<"), DOCX_TAGS, "tags")
    check_size("the document", xml.count(b"="), DOCX_ATTRIBUTES, "attributes")
    return xml


def _parser() -> "expat.XMLParserType":
    def refuse(*_: object) -> NoReturn:  # Word writes none, and its entities could multiply the text
        raise InputError("the Word document has a document type declaration. Save it again in Word.")

    def check_namespace(_prefix: str | None, uri: str | None) -> None:  # it is copied into each element's name
        check_size("a namespace in the document", len(uri or ""), DOCX_NAMESPACE_CHARACTERS, "characters")

    parser = expat.ParserCreate(namespace_separator=" ", intern=None)
    parser.StartNamespaceDeclHandler = check_namespace
    parser.buffer_text, parser.StartDoctypeDeclHandler = True, refuse
    return parser


class _Body:
    """A paragraph is a line, and so is a row of several cells. Runs count at any depth, as in links and insertions."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.is_found = False
        self._open: list[str] = [""]
        self._paragraphs: list[list[str]] = []  # the open ones: a text box has paragraphs within a paragraph
        self._cells: list[list[str]] = []  # of the outermost open row
        self._rows = 0

    def start(self, name: str, _attributes: dict[str, str]) -> None:
        if name == _PARAGRAPH:
            self._paragraphs.append([])
        elif name == _ROW:
            self._rows += 1
        elif name == _CELL and self._rows == 1:
            self._cells.append([])
        elif name == _BODY:
            self.is_found = True
        elif name in _CHARACTERS and self._open[-1] == _RUN and self._paragraphs:
            self._paragraphs[-1].append(_CHARACTERS[name])
        self._open.append(name)

    def characters(self, text: str) -> None:
        if self._open[-1] == _TEXT and self._paragraphs:
            self._paragraphs[-1].append(text)

    def end(self, name: str) -> None:
        self._open.pop()
        if name == _PARAGRAPH:
            (self._cells[-1] if self._cells else self.lines).append("".join(self._paragraphs.pop()))
        elif name == _ROW:
            self._rows -= 1
            if self._cells and not self._rows:
                cells, self._cells = self._cells, []
                self.lines += cells[0] if len(cells) == 1 else ["\t".join(" ".join(" ".join(c).split()) for c in cells)]
