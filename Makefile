BIN := .venv/bin

.PHONY: demo test quick setup setup-dev lint snapshots docs benchmark

# Generate, validate, run and diff the built-ins, and leave something to look at in demo/.
demo:
	@bash scripts/setup.sh --demo
	$(BIN)/shadergen build --strict -o demo
	$(BIN)/shadergen test
	$(BIN)/shadergen render sky-clouds --size 1280x720 --time 12 -o demo/sky-clouds.png
	$(BIN)/shadergen render volumetric-clouds --size 1280x720 -o demo/volumetric-clouds.png
	$(BIN)/shadergen bake cloud-noise -o demo/cloud-noise.raw
	$(BIN)/shadergen bake cloud-noise -o demo/cloud-noise.png

# Many tests wait for a browser or for Godot, so three keep two cores busy.
test: lint
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

quick: setup-dev
	$(BIN)/pytest --quiet --numprocesses 2 -m "not draws" \
		tests/ir tests/analysis tests/front tests/lower tests/emit tests/test_structure.py

lint: setup-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrite golden/shaders after a change to the generated code, then read the diff.
snapshots: setup
	$(BIN)/python -m tests.compile.snapshots

docs: setup-dev
	$(BIN)/python -m scripts.noise_reference
	$(BIN)/python -m scripts.tutorial
	$(BIN)/python -m scripts.day_picture
	$(BIN)/python -m scripts.materials_picture

benchmark: setup-dev
	$(BIN)/pip install --quiet pyfastnoiselite
	$(BIN)/python -m benchmarks.run

setup:
	@bash scripts/setup.sh

setup-dev:
	@bash scripts/setup.sh --dev
