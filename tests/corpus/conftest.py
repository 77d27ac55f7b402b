import json

import openpyxl
import pytest


@pytest.fixture
def write(tmp_path):
    """Write text or bytes as they are, and other data in the format that the name asks for."""

    def write(name, content):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str | bytes):
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        elif name.endswith(".xlsx"):
            book = openpyxl.Workbook()
            for row in content:
                book.active.append(row)
            book.save(file)
        else:
            records = content if name.endswith(".jsonl") else [content]
            file.write_text("".join(json.dumps(record) + "\n" for record in records))
        return file

    return write
