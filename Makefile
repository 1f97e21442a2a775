BIN := .venv/bin

.PHONY: demo test check setup schemas lock

demo: setup ## Print the sample book's contents, from its PDF and from scans of it
	$(BIN)/python -m samples.make out/demo
	$(BIN)/tocstream extract out/demo/sample.pdf out/demo/sample-scans -o out/demo/results --format all

test: setup
	$(BIN)/pytest

check: setup ## Style, types, the direction of imports, and the published schemas
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tocstream.schemas.publish --check docs/schemas

setup:
	@scripts/setup

schemas: setup
	$(BIN)/python -m tocstream.schemas.publish docs/schemas

lock: ## Pin pyproject.toml's dependencies in requirements.lock
	PATH="$$PATH:.tools/bin" uv pip compile --quiet --universal --python-version 3.11 --all-extras \
		--group dev --no-header --no-annotate pyproject.toml -o requirements.lock
