"""The `tare` command: the program in this package, with this environment's ONNX Runtime."""

import os
import sys
from pathlib import Path

from tare._runtime import runtime_library


def main() -> None:
    program = Path(__file__).parent / "bin" / "tare"
    environment = {**os.environ, "TARE_DEFAULT_RUNTIME": str(runtime_library())}
    os.execve(program, ["tare", *sys.argv[1:]], environment)


if __name__ == "__main__":
    main()
