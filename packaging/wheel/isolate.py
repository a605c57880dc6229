"""Gives the libraries in the wheel, and every symbol that they define, names of their own.

The loader takes a symbol from whichever library of the process has it first. PyTorch, onnx and
others bring their own protobuf, Abseil and C++ runtime, and one of them may be loaded globally.
After this, nothing in the package can bind to theirs, and nothing of theirs to the package's.
"""

import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerDefSection, GNUVerNeedSection
from elftools.elf.hash import ELFHashTable
from elftools.elf.sections import SymbolTableSection

# A process must have one unwinder, so this one's symbols keep their names, and the programs and the
# module load the system's first. The copy only adds the arithmetic that an old system lacks.
UNWINDER = "libgcc_s.so.1"
# The symbol versions of bundled libraries that auditwheel would take for demands on the system.
BUNDLED_VERSION = re.compile(r"GLIBCXX_|CXXABI_|ZLIB_|GCC_\d\d")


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


def lower_versions(binary: Path) -> None:
    """GLIBCXX_3.4 becomes glibcxx_3.4, in place. The loader compares both a name and its hash."""
    edits: list[tuple[int, bytes]] = []
    with binary.open("r+b") as file:
        elf = ELFFile(file)
        strings = elf.get_section_by_name(".dynstr")
        assert strings is not None
        for version, name_offset, hash_offset in symbol_versions(elf):
            if BUNDLED_VERSION.match(version):
                name = version.lower()
                edits.append((strings["sh_offset"] + name_offset, name.encode()))
                edits.append((hash_offset, struct.pack("<I", ELFHashTable.elf_hash(name))))
        for offset, content in edits:
            file.seek(offset)
            file.write(content)


def symbol_versions(elf: ELFFile) -> Iterator[tuple[str, int, int]]:
    """Each that is defined or needed, its place among the strings, and its hash's in the file."""
    for section in elf.iter_sections():
        offset = section["sh_offset"]
        if isinstance(section, GNUVerDefSection):
            for definition, names in section.iter_versions():
                name = next(names)
                yield name.name or "", name["vda_name"], offset + 8
                offset += definition["vd_next"]
        elif isinstance(section, GNUVerNeedSection):
            for library, needs in section.iter_versions():
                place = offset + library["vn_aux"]
                for need in needs:
                    yield need.name or "", need["vna_name"], place
                    place += need["vna_next"]
                offset += library["vn_next"]


def private_name(library: str) -> str:
    return library.replace("lib", "libtare-", 1)


def isolate(package: Path) -> None:
    folder = package / "lib" / "tare"
    libraries = sorted(folder.iterdir())
    names = {library.name for library in libraries}
    symbols = set().union(*(defined_symbols(folder / name) for name in names - {UNWINDER}))

    with tempfile.NamedTemporaryFile("w") as renames:
        renames.writelines(f"{symbol} tare_{symbol}\n" for symbol in sorted(symbols))
        renames.flush()
        for binary in [*libraries, *package.glob("bin/*"), *package.glob("*.so")]:
            subprocess.run(["llvm-strip", binary], check=True)
            lower_versions(binary)
            subprocess.run(
                ["patchelf", "--rename-dynamic-symbols", renames.name, binary], check=True
            )
            edits = ["--set-soname", private_name(binary.name)] if binary in libraries else []
            for name in needed_libraries(binary) & names:
                if name != UNWINDER or binary in libraries:
                    edits += ["--replace-needed", name, private_name(name)]
            subprocess.run(["patchelf", *edits, binary], check=True)
    for library in libraries:
        library.rename(library.with_name(private_name(library.name)))


if __name__ == "__main__":
    isolate(Path(sys.argv[1]))
