"""Gives the libraries in the wheel, and every symbol that they define, names of their own.

The loader takes a symbol from whichever library of the process has it first. PyTorch, onnx and
others bring their own protobuf, Abseil and C++ runtime, and one of them may be loaded globally.
After this, nothing in the package can bind to theirs, and nothing of theirs to the package's.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

# A process must have one unwinder, so this stays the system's.
UNWINDER = "libgcc_s.so.1"


def defined_symbols(library: Path) -> set[str]:
    with library.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        assert isinstance(table, SymbolTableSection)
        # The absolute ones are the names of versions.
        return {
            symbol.name
            for symbol in table.iter_symbols()
            if symbol.name and symbol["st_shndx"] not in ("SHN_UNDEF", "SHN_ABS")
        }


def needed_libraries(binary: Path) -> set[str]:
    with binary.open("rb") as file:
        section = ELFFile(file).get_section_by_name(".dynamic")
        assert isinstance(section, DynamicSection)
        return {vars(tag)["needed"] for tag in section.iter_tags("DT_NEEDED")}


def private_name(library: str) -> str:
    return library.replace("lib", "libtare-", 1)


def isolate(package: Path) -> None:
    folder = package / "lib" / "tare"
    (folder / UNWINDER).unlink(missing_ok=True)
    libraries = sorted(folder.iterdir())
    names = {library.name for library in libraries}
    symbols = set().union(*map(defined_symbols, libraries))

    with tempfile.NamedTemporaryFile("w") as renames:
        renames.writelines(f"{symbol} tare_{symbol}\n" for symbol in sorted(symbols))
        renames.flush()
        for binary in [*libraries, *package.glob("bin/*"), *package.glob("*.so")]:
            subprocess.run(["llvm-strip", binary], check=True)
            subprocess.run(
                ["patchelf", "--rename-dynamic-symbols", renames.name, binary], check=True
            )
            edits = ["--set-soname", private_name(binary.name)] if binary in libraries else []
            for name in needed_libraries(binary) & names:
                edits += ["--replace-needed", name, private_name(name)]
            subprocess.run(["patchelf", *edits, binary], check=True)
    for library in libraries:
        library.rename(library.with_name(private_name(library.name)))


if __name__ == "__main__":
    isolate(Path(sys.argv[1]))
