"""Maps the three source folders onto one package, and compiles every kernel found in the engine."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

FOLDERS = {"genepipe": "engine", "genepipe.filters": "filters", "genepipe.models": "models"}
HEADERS = sorted(map(str, Path("engine").rglob("*.h")))
SHARED = "genepipe._cython"  # one copy of the code for memory views, which each kernel would otherwise have
CHECKED = os.environ.get("GENEPIPE_BOUNDS_CHECKS") == "1"
# Without fused multiply-adds, a kernel gives the same bits whichever instructions the CPU offers.
FLAGS = ["-O0" if CHECKED else "-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
FLAGS += ["-fsigned-char"]  # as on x86-64; Linux on Arm has it unsigned
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
}


class BuildKernels(build_ext):
    """Translates the kernels only when they are compiled, which a source archive does not need."""

    def run(self) -> None:
        translated = cythonize(
            self.extensions,
            include_path=[declarations()],
            build_dir=f"{self.get_finalized_command('build').build_base}/cython",
            compiler_directives=DIRECTIVES,
            nthreads=os.cpu_count(),
            shared_utility_qualified_name=SHARED,
        )
        for extension, in_c in zip(self.extensions, translated, strict=True):
            extension.sources = in_c.sources
        super().run()


def kernel(source: Path) -> Extension:
    return Extension(
        ".".join(["genepipe", *source.with_suffix("").parts[1:]]),
        [str(source)],
        include_dirs=["engine", str(source.parent)],
        depends=HEADERS,
        extra_compile_args=FLAGS,
    )


def declarations() -> str:
    """A folder in which Cython finds the engine's .pxd files under the package's own name."""
    link = Path("build/declarations/genepipe")
    link.parent.mkdir(parents=True, exist_ok=True)
    if not link.is_symlink():
        link.symlink_to("../../engine")
    return str(link.parent)


def packages() -> list[str]:
    return [
        ".".join([package, *marker.parent.parts[1:]])
        for package, folder in FOLDERS.items()
        for marker in sorted(Path(folder).rglob("__init__.py"))
    ]


if __name__ == "__main__":
    setup(
        packages=packages(),
        package_dir=FOLDERS,
        include_package_data=False,
        # Everything ships unless it is named here, so that a new kind of data file cannot be forgotten.
        package_data={package: ["**/*"] for package in FOLDERS},
        exclude_package_data={"": ["*.pyx", "*.pxd", "*.h", "*.so", "*.pyc"]},
        ext_modules=[
            Extension(SHARED, [], extra_compile_args=FLAGS),
            *map(kernel, sorted(Path("engine").rglob("*.pyx"))),
        ],
        cmdclass={"build_ext": BuildKernels},
        options={
            "build": {"build_base": "build/checked" if CHECKED else "build"},
            "build_ext": {"parallel": os.cpu_count()},
        },
    )
