"""Writes the first inputs of each fuzz target into a folder, from the project's own files."""

import datetime
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl

ROOT = Path(__file__).resolve().parents[2]
ARCHIVE = ROOT / "tests/formats/archive/v1"


def saved_array(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def unzipped(file):
    with zipfile.ZipFile(file) as parts:
        names = [
            name for name in parts.namelist() if "theme" not in name and "docProps" not in name
        ]
        return b"".join(name.encode() + b"\0" + parts.read(name) + b"\0" for name in names)


def workbooks():
    book = openpyxl.Workbook()
    for row in (["x", "t", "y"], [1.5, datetime.date(2024, 1, 31), "a_x000D_"], [2, "#N/A", True]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    file, arrays = io.BytesIO(), io.BytesIO()
    book.save(file)
    np.savez(arrays, x=np.eye(3), y=np.array([b"a", b"b", b"a"]), z=1)
    return [
        file.getvalue(),
        arrays.getvalue(),
        unzipped(file),
        unzipped(ROOT / "tests/course/archive/v1/handed-in.xlsx"),
    ]


def libsvm_models(folder):
    for options in ("-t 0", "-t 1 -b 1", "-s 2", "-s 3 -b 1"):
        command = [
            "svm-train",
            "-q",
            *options.split(),
            ARCHIVE / "kinds_rows.txt",
            folder / "model",
        ]
        subprocess.run(command, check=True)
        yield (folder / "model").read_bytes()


def lessons():
    """Those that train nothing, since a changed one could ask for any amount of training."""
    for path in (ROOT / "lessons").glob("*.json"):
        if b'"data"' not in path.read_bytes():
            yield json.dumps(json.loads(path.read_bytes()), ensure_ascii=False)


def seeds(folder):
    numbers = np.arange(12).reshape(4, 3) % 5
    return {
        "table": [
            'x,c,y\n1.5,"a,""b""\nc",p\nNA,é,q\n-2e3,-,p\n',
            "sep=;\r\nTitle\r\nx;t;y\r\nkg;;\r\n"
            "1.234,5 €;31.01.2024 6:00 PM;a\r\n(5%);1.2.2024;b\r\nTotal;;",
            "\ufeff2024-01-31T12:00:00.5+01:00\t１２\t1\n"
            "Jan 2nd, 2024\t1 234\t2\n2024年1月3日\t#REF!\t1\n",
            ' 1.5  8\t"a b"\n12   ?\t"c\\"d"\n3 4  e\n',
            'x\ty\n1\t"a\n2\t"b" c\nx\ty\n3\t"d\n\ne"\n',
            "x\tk\tn\nc\tp q\ts\n\tclass\tmeta a=1\n1\tp\tu\n2\tq\tv\n",
            'p,t,d,y\n74 bhp,22:20,20141013T000000,"$1,200"\nnull bhp,2h 50m,20141014T0930Z,$7\n',
        ],
        "arff": [
            "% c\n@relation r\n@attribute 'a b' real\n@attribute t date 'dd/MM/yyyy'\n"
            "@attribute k {p, 'q r'}\n@data\n1,01/02/2020,p % c\n?,?,'q r',{2}\n{0 3, 2 'q r'}\n"
        ],
        "json-rows": [
            '{"x": 1.5, "b": {"c": [1, true]}, "y": "a"}\n{"y": "\\u00e9", "x": null, "z": -2}\n',
            '[{"x": 1, "y": "a"},\n{"x": 2e3, "y": "b"}]',
        ],
        "xls": [(ROOT / "tests/containers/made_up.xls").read_bytes()],
        "shortcuts": ["-12.5; 0,25 ;123456789.12345;;-.5;7.;a;" * 3],
        "libsvm-data": [
            "+1 1:0.5 3:-2 # note\n-1 2:7\n1\n",
            "0:1 4:2\n",
            "1 qid:3 1:2\n0 qid:3 2:1\n",
        ],
        "array": [
            *(saved_array(numbers.astype(kind)) for kind in ("<f8", ">f2", "i1", "?", "U3", "S2")),
            saved_array(np.asfortranarray(numbers)),
            saved_array(numbers.astype("u1").reshape(2, 2, 3)),
            saved_array(np.arange(20.0).reshape(2, 2, 1, 5)),
            b"\0\0\x08\x03\0\0\0\x02\0\0\0\x01\0\0\0\x03abcdef",
        ],
        "workbook": workbooks(),
        "json-model": [
            json.dumps(json.loads(path.read_bytes())) for path in ARCHIVE.glob("*.json")
        ],
        "libsvm-model": libsvm_models(folder),
        "safetensors": [
            path.read_bytes()
            for kind in ("safetensors", "checkpoint")
            for path in ARCHIVE.glob(f"*.{kind}")
        ],
        "lesson": lessons(),
        "ranges": ["y\n0 1\n2 9\nx\n-1 1\n1 0.5 7\n3 -2 2\n"],
    }


if __name__ == "__main__":
    home = Path(sys.argv[1])
    home.mkdir(parents=True, exist_ok=True)
    for target, inputs in seeds(home).items():
        (home / target).mkdir(exist_ok=True)
        for number, content in enumerate(inputs):
            data = content if isinstance(content, bytes) else content.encode()
            (home / target / f"seed-{number}").write_bytes(data)
