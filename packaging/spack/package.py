"""Untested: this recipe has never been run. Use it on a checkout, with `spack dev-build keel@main`."""

from spack.package import (
    CMakePackage,
    CudaPackage,
    ROCmPackage,
    conflicts,
    depends_on,
    variant,
    version,
)


class Keel(CMakePackage, CudaPackage, ROCmPackage):
    """Simulations on GPUs, CPUs and MPI clusters."""

    has_code = False
    version("main")

    all_engines = ("amr", "flow", "lattice", "spectral", "wind")
    variant(
        "engines", default=",".join(all_engines), values=all_engines, multi=True, description="The engines to build"
    )
    variant("program", default=True, description="Build the keel program")
    conflicts("+cuda", when="+rocm")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("cuda@12:", when="+cuda")
    for name in ("fmt@9", "libpng", "mpi", "muparser", "nlohmann-json", "zlib-api"):
        depends_on(name)
    for name in ("cli11", "lz4", "zstd"):
        depends_on(name, when="+program")
    for engine in ("amr", "lattice"):
        depends_on("hdf5@1.10.7:", when=f"engines={engine}")
    for name in ("pugixml", "random123"):
        depends_on(name, when="engines=lattice")
    for name in ("eccodes", "netcdf-c"):
        depends_on(name, when="engines=spectral +program")
    for name in ("netcdf-c", "yaml-cpp"):
        depends_on(name, when="engines=wind")

    def cmake_args(self) -> list[str]:
        gpu = "cuda" if "+cuda" in self.spec else "hip" if "+rocm" in self.spec else "none"
        args = [
            self.define_from_variant("KEEL_ENGINES", "engines"),
            self.define_from_variant("KEEL_PROGRAM", "program"),
            self.define("KEEL_GPU", gpu),
            self.define("KEEL_TESTS", False),
        ]
        if gpu == "cuda":
            args.append(self.define_from_variant("CMAKE_CUDA_ARCHITECTURES", "cuda_arch"))
        if gpu == "hip":
            args.append(self.define_from_variant("CMAKE_HIP_ARCHITECTURES", "amdgpu_target"))
        return args
