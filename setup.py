"""Maps the three source folders onto one package, and compiles every kernel found in the engine."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

FOLDERS = {"genepipe": "engine", "genepipe.filters": "filters", "genepipe.models": "models"}
HEADERS = sorted(map(str, Path("engine").rglob("*.h")))
CHECKED = os.environ.get("GENEPIPE_BOUNDS_CHECKS") == "1"
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
}


def kernel(source: Path) -> Extension:
    return Extension(
        ".".join(["genepipe", *source.with_suffix("").parts[1:]]),
        [str(source)],
        include_dirs=["engine", str(source.parent)],
        depends=HEADERS,
        # Without fused multiply-adds, a kernel gives the same bits whichever instructions the CPU offers.
        extra_compile_args=["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"],
    )


def packages() -> list[str]:
    return [
        ".".join([package, *marker.parent.parts[1:]])
        for package, folder in FOLDERS.items()
        for marker in sorted(Path(folder).rglob("__init__.py"))
    ]


if __name__ == "__main__":
    kernels = [kernel(source) for source in sorted(Path("engine").rglob("*.pyx"))]
    setup(
        packages=packages(),
        package_dir=FOLDERS,
        include_package_data=False,
        package_data={"": ["py.typed", "*.pyi", "*.model", "*.md", "*.features", "*.css", "*.html", "*.txt"]},
        ext_modules=cythonize(
            kernels,
            include_path=["engine"],
            build_dir="build/cython",
            compiler_directives=DIRECTIVES,
            nthreads=os.cpu_count(),
        ),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
