"""Write, or check, the JSON Schema of each topic and the AsyncAPI document."""

import argparse
import inspect
import sys
from pathlib import Path
from typing import Any

import msgspec
import orjson

from tocstream.schemas.record import SCHEMA_VERSION
from tocstream.schemas.topics import TOPICS

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def documents() -> dict[str, bytes]:
    """Each file's content, by name."""
    found = {
        f"{topic.name}.schema.json": {"$schema": DIALECT, **msgspec.json.schema(topic.union)}
        for topic in TOPICS.values()
    }
    found["asyncapi.json"] = _asyncapi()
    option = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    return {name: orjson.dumps(document, option=option) for name, document in found.items()}


def _asyncapi() -> dict[str, Any]:
    kinds = [kind for topic in TOPICS.values() for kind in topic.types]
    payloads, schemas = msgspec.json.schema_components(
        kinds, ref_template="#/components/schemas/{name}"
    )
    messages = {
        kind: {"summary": (inspect.getdoc(kind) or "").partition("\n")[0], "payload": payload}
        for kind, payload in zip(kinds, payloads, strict=True)
    }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "tocstream events", "version": str(SCHEMA_VERSION)},
        "defaultContentType": "application/json",
        "channels": {
            topic.name: {
                "address": topic.name,
                "description": f"Keyed by {topic.keyed_by}." + " Compacted." * topic.compacted,
                "messages": {kind.__name__: messages[kind] for kind in topic.types},
            }
            for topic in TOPICS.values()
        },
        "operations": {
            f"{action}-{name}": {"action": action, "channel": {"$ref": f"#/channels/{name}"}}
            for name, topic in TOPICS.items()
            for action in ["send", *["receive"] * topic.consumed]
        },
        "components": {"schemas": _as_draft_7(schemas)},
    }


def _as_draft_7(schema: Any) -> Any:
    """AsyncAPI's schemas are draft 7, which spells tuples differently."""
    if isinstance(schema, list):
        return [_as_draft_7(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    names = {"prefixItems": "items", "items": "additionalItems"} if "prefixItems" in schema else {}
    return {names.get(key, key): _as_draft_7(part) for key, part in schema.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--check", action="store_true", help="fail if a file is out of date")
    arguments = parser.parse_args()
    for name, content in documents().items():
        path = arguments.folder / name
        if not arguments.check:
            path.write_bytes(content)
        elif not path.is_file() or path.read_bytes() != content:
            sys.exit(f"{path} is out of date: run `make schemas`")


if __name__ == "__main__":
    main()
