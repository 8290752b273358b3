#!/usr/bin/env python3
"""Compares the rules in assets/risk/ with the providers' schemas.

    terraform providers schema -json | scripts/check_rules.py

It lists the types and attributes that the rules name and the schemas lack, and those that look
as if a rule should name them. Only the providers in the input are checked. What has been looked
at and needs no change is in scripts/check_rules.known, which --accept rewrites. Needs Python 3.11.
"""
import json
import re
import sys
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

RULES = Path(__file__).resolve().parent.parent / "assets/risk"
KNOWN = Path(__file__).with_suffix(".known")

# Attributes that only a store or a way for traffic has, and last nouns that usually mean one.
STORE_ATTRIBUTES = re.compile(r"^(skip_final_(snapshot|backup)|final_snapshot_\w+|backup_retention_\w+|allocated_storage"
                              r"|storage_capacity|(enable_)?deletion_protection(_enabled)?|delete_contents_on_destroy)$")
STORE_NOUNS = re.compile(r"_(database|bucket|volume|disk|file_system|keyspace|ledger|vault|load_balancer|nat_gateway|node_pool)$")
# Attributes whose change a rule is likely to be about.
TELLING_ATTRIBUTES = re.compile(r"^((enable_)?(deletion|delete|termination|purge)_protection\w*|force_(destroy|delete)|skip_final_\w+"
                                r"|publicly_accessible|public_network_access(_enabled)?|(storage_)?encrypted|https_only"
                                r"|(backup_)?retention(_in|_period)?(_in)?(_days)?|desired_(count|capacity)|(engine|database)_version)$")
# The fields of a table that hold paths, and those that hold conditions.
PATH_FIELDS = "watch compare who action on conditions source last_source destination target protocol ports last_port priority".split()
CONDITION_FIELDS = "match unless outbound deny".split()


def paths_in(block, prefix=""):
    """Each path of a schema's block, and whether it holds a document, into which a rule's path may lead."""
    for name, attribute in block.get("attributes", {}).items():
        yield from paths_of_type(prefix + name, attribute.get("type"))
        yield from paths_in(attribute.get("nested_type", {}), f"{prefix}{name}.")
    for name, nested in block.get("block_types", {}).items():
        yield prefix + name, False
        yield from paths_in(nested["block"], f"{prefix}{name}.")


def paths_of_type(path, kind):
    match kind:
        case ["list" | "set", element]:
            yield from paths_of_type(path, element)
        case ["object", attributes, *_]:
            yield path, False
            for name, inner in attributes.items():
                yield from paths_of_type(f"{path}.{name}", inner)
        case _:
            yield path, kind in ("string", "dynamic") or isinstance(kind, list)


def listed(value):
    return [part.strip() for each in ([value] if isinstance(value, str) else value) for part in each.split("|")]


def paths_named(kind, table):
    """For each path of a table, the paths from the resource that it may stand for."""
    if table.get("when") in ("grants", "revokes"):
        return []
    paths = [path for field in PATH_FIELDS if (kind, field) != ("rule", "on") for path in listed(table.get(field, []))]
    for field in CONDITION_FIELDS:
        for key, value in table.get(field, {}).items():
            paths += listed(value["paths"] if isinstance(value, dict) else key)
    starts = listed(table.get("at", [""]))
    if any("*" in start for start in starts):
        return []
    return [[path[1:]] if path.startswith("/") else [f"{start}.{path}".lstrip(".") for start in starts] for path in paths]


def covers(table, name):
    matches = lambda field: any(fnmatchcase(name, pattern) for pattern in table.get(field, []))
    return matches("types") and not matches("except")


def exists(path, schema):
    parts = path.split(".")
    return parts[0] == "chart_values" or path in schema or any(schema.get(".".join(parts[:end])) for end in range(1, len(parts)))


def findings(schemas, tables):
    providers = {name.split("_")[0] for name in schemas}
    named = {name: set() for name in schemas}
    for kind, table in tables:
        label, patterns = table.get("id", kind), table["types"]
        for pattern in patterns:
            if pattern.split("_")[0] in providers and not any(fnmatchcase(name, pattern) for name in schemas):
                yield f"no such type: {pattern} in {label}"
        types = [name for name in schemas if covers(table, name)]
        is_checked = all(pattern == "*" or pattern.split("_")[0] in providers for pattern in patterns)
        for choices in paths_named(kind, table):
            for name in types:
                named[name].update(choices)
            if is_checked and types and not any(exists(path, schemas[name]) for path in choices for name in types):
                yield f"no such attribute: {choices[0]} in {label}"
    destroying = [table for _, table in tables if table.get("when") == "destroyed" and table["level"] == "high"]
    for name, schema in schemas.items():
        signs = [path for path in schema if STORE_ATTRIBUTES.match(path)] + STORE_NOUNS.findall(name)
        if signs and not any(covers(table, name) for table in destroying):
            yield f"type without a rule: {name} ({signs[0]})"
        for path in filter(TELLING_ATTRIBUTES.match, schema.keys() - named[name]):
            yield f"attribute without a rule: {name}.{path}"


def main():
    providers = json.load(sys.stdin)["provider_schemas"].values()
    schemas = {name: dict(paths_in(schema["block"])) for each in providers for name, schema in each.get("resource_schemas", {}).items()}
    files = [tomllib.loads(path.read_text()) for path in sorted(RULES.glob("*.toml"))]
    tables = [(kind, table) for file in files for kind in ("rule", "binding", "firewall") for table in file.get(kind, [])]
    found = set(findings(schemas, tables))
    if "--accept" in sys.argv:
        KNOWN.write_text("".join(line + "\n" for line in sorted(found)))
    new = sorted(found - set(KNOWN.read_text().splitlines()))
    print(*new, f"{len(schemas)} types checked, {len(new)} new findings", sep="\n")
    return bool(new)


if __name__ == "__main__":
    sys.exit(main())
