# A thin front for the CMake presets. On a cluster, use cmake directly: docs/clusters.md.
JOBS ?= $(shell nproc)
CMAKE_ARGS ?=
PREFIX ?= /usr/local

.PHONY: keel demo test test-checked validate lint install package packages configure clean

keel: configure
	cmake --build --preset release -j $(JOBS) --target keel

demo: keel
	build/bin/keel run examples/amr/advection.in --output-dir build/demo
	build/bin/keel plot build/demo/advection.out0.final.phdf --mesh -o build/demo/advection.png
	@echo "The result is drawn in build/demo/advection.png"

test: configure
	cmake --build --preset release -j $(JOBS)
	ctest --preset release -j $(JOBS)

test-checked: packages
	cmake --preset checked $(CMAKE_ARGS)
	cmake --build --preset checked -j $(JOBS)
	ctest --preset checked -j $(JOBS)

# The comparisons with published results that take too long for every commit.
validate: configure
	cmake --build --preset release -j $(JOBS)
	ctest --test-dir build --output-on-failure -L long

install: configure
	cmake --build --preset release -j $(JOBS) --target keel_installed
	cmake --install build --prefix $(PREFIX)

# A .deb and a tarball, in build/package, for any processor with AVX2.
package: packages
	scripts/install-packages scripts/packages-deb.txt
	cmake --preset package $(CMAKE_ARGS)
	cmake --build build/package -j $(JOBS) --target package

lint: packages
	scripts/install-packages scripts/packages-lint.txt
	scripts/lint

configure: packages
	cmake --preset release $(CMAKE_ARGS)

packages:
	@scripts/install-packages scripts/packages.txt

clean:
	rm -rf build
