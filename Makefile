# A thin front for the CMake presets. On a cluster, use cmake directly: docs/clusters.md.
JOBS ?= $(shell nproc)
CMAKE_ARGS ?=

.PHONY: keel demo test test-checked validate lint packages configure clean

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

lint: packages
	scripts/install-packages scripts/packages-lint.txt
	scripts/lint

configure: packages
	cmake --preset release $(CMAKE_ARGS)

packages:
	@scripts/install-packages scripts/packages.txt

clean:
	rm -rf build
