#!/usr/bin/env python3
"""Write a C++ file that holds PTX modules. Usage: embed.py OUTPUT.cpp NAME.ptx..."""

import re
import sys
from pathlib import Path


def compact(ptx: str) -> str:
    """Drop comments and spare white space, so that the loader has one form to parse."""
    code = re.sub(r"//.*|/\*(?s:.*?)\*/", " ", ptx)
    lines = (" ".join(line.split()).replace(", ", ",") for line in code.splitlines())
    return "".join(line + "\n" for line in lines if line)


def main() -> None:
    output, *sources = map(Path, sys.argv[1:])
    text = '#include "ptx/module.hpp"\n\nnamespace pixfuse {\n'
    for source in sources:
        text += f'static const char {source.stem}[] = R"ptx({compact(source.read_text())})ptx";\n'
    rows = "".join(f'    {{"{s.stem}", {{{s.stem}, sizeof {s.stem} - 1}}}},\n' for s in sources)
    text += f"static const Module all[] = {{\n{rows}}};\nconst std::span<const Module> modules = all;\n}}\n"
    output.write_text(text)


if __name__ == "__main__":
    main()
