import io
import subprocess
import sys
import tracemalloc
import zipfile

import docx
import pytest

from minutestream.errors import InputError
from minutestream.transcripts.files import read_bytes


def document_with(markup, prolog=""):
    """One turn, and then the markup."""
    document, packed = docx.Document(), io.BytesIO()
    document.add_paragraph("Ana: The van broke down.")
    document.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as parts, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as changed:
        for name in parts.namelist():
            xml = parts.read(name)
            if name == "word/document.xml":
                xml = xml.replace(b"<w:sectPr", markup.encode() + b"<w:sectPr").replace(b"?>", b"?>" + prolog.encode())
            changed.writestr(name, xml)
    return packed.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="the peak of a process's memory is read from /proc")
def test_empty_elements_are_read_in_memory_that_is_in_proportion():
    """In a process of its own, since tracemalloc does not see the tree of an XML library."""
    script = """if True:
        import re, sys
        from minutestream.transcripts.files import read_bytes
        def peak():
            return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
        before, messages = peak(), read_bytes(sys.stdin.buffer.read()).messages
        print(peak() - before, messages[0].body.text)
    """
    data = document_with("<w:p/><w:tr/>" * 20_000 + "<w:b/>" * 1_000_000)
    kilobytes, text = subprocess.check_output([sys.executable, "-c", script], input=data).decode().split(" ", 1)
    assert (text.strip(), int(kilobytes) < 60_000) == ("The van broke down.", True)


@pytest.mark.parametrize(
    ("markup", "prolog", "cause"),
    [
        ("<w:p/>" * 4_000_001, "", "tags, and the limit"),
        ("", '<!DOCTYPE d [<!ENTITY a "b">]>', "document type"),
        (f'<x:a xmlns:x="{"a" * 100_000}"/>', "", "namespace"),
    ],
    ids=["tags", "entities", "namespace"],
)
def test_a_document_past_the_limits_is_refused(markup, prolog, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(document_with(markup, prolog))


def test_no_more_is_unpacked_than_an_entry_declares():
    data = bytearray(document_with(" " * 100_000_000))
    entry = data.rindex(b"word/document.xml") - 46  # its record in the central directory
    data[entry + 24 : entry + 28] = (1000).to_bytes(4, "little")
    tracemalloc.start()
    with pytest.raises(InputError, match="damaged"):
        read_bytes(bytes(data))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000
