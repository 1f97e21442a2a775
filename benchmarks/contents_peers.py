"""The peers from PyPI beside tocstream, on every Nth document of the corpus.

python -m venv PEERS && PEERS/bin/pip install pageindex section-anything pymupdf4llm
python -m benchmarks.contents_peers CORPUS TOOLS PEERS/bin/python [--every N]

The shipped model has seen these documents: `benchmarks.contents` has our held-out accuracy.
"""

import argparse
import json
import os
import resource
import runpy
import subprocess
import sys
from pathlib import Path
from statistics import fmean

_WALK = """
def walk(nodes, level=1):
    for node in nodes:
        yield {"title": node["title"], "level": level, "page": node["start_index"]}
        yield from walk(node.get("nodes") or [], level + 1)
"""
TOOLS = {
    "tocstream": """
import msgspec, tocstream
from tocstream.schemas.settings import Settings
def entries(pdf):
    return msgspec.to_builtins(tocstream.extract(pdf, settings=Settings(ocr=False)).entries)
""",
    "PageIndex": _WALK
    + """
from pageindex.flash import page_index_flash
def entries(pdf):
    return list(walk(page_index_flash(pdf, summary=False, optimize=False)["structure"]))
""",
    "section-anything": """
from section_anything import section
def entries(pdf):
    return [
        s | {"title": f"{s['number']} {s['title']}".strip(), "page": s["page_start"]}
        for s in section(pdf, mode="free").sections
    ]
""",
    "pymupdf4llm": r"""
import re, pymupdf4llm
def entries(pdf):
    chunks = pymupdf4llm.to_markdown(pdf, page_chunks=True, use_ocr=False)
    return [
        {"title": title.replace("*", "").strip("_ "), "level": len(marks), "page": page}
        for page, chunk in enumerate(chunks, 1)
        for marks, title in re.findall(r"^(#+) (.*)", chunk["text"], re.MULTILINE)
    ]
""",
}
_MAIN = "\nimport json, sys\nprint('\\n' + json.dumps([entries(pdf) for pdf in sys.argv[1:]]))"


def run(python: str, program: str, pdfs: list[Path]) -> tuple[list[list[dict]], float]:
    """Each PDF's entries, and the CPU seconds of the whole process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(
        [python, "-c", program + _MAIN, *pdfs],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return json.loads(output.splitlines()[-1]), sum(after[:2]) - sum(before[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("tools", type=Path)
    parser.add_argument("python", help="an interpreter that has the peers")
    parser.add_argument("--every", type=int, default=1)
    arguments = parser.parse_args()
    score_entries = runpy.run_path(arguments.tools / "score.py")["score_entries"]
    pdfs = sorted((arguments.corpus / "documents").glob("*.pdf"))[:: -arguments.every]
    truths = [json.loads(pdf.with_suffix(".json").read_text("utf-8")) for pdf in pdfs]
    pages = sum(truth["page_count"] for truth in truths)
    print(f"{len(pdfs)} documents, {pages} pages: entry_f1, tree_f1, strict_f1, CPU ms a page")
    for name, program in TOOLS.items():
        found, seconds = run(
            sys.executable if name == "tocstream" else arguments.python, program, pdfs
        )
        rows = [score_entries(t["entries"], own)[2:] for t, own in zip(truths, found, strict=True)]
        means = [f"{fmean(column):.3f}" for column in zip(*rows, strict=True)]
        print(f"{name:18}", *means, f"{1000 * seconds / pages:7.1f}", flush=True)


if __name__ == "__main__":
    main()
