"""YAML keeps the last of two equal keys, so a second `ais:` would drop the first one's files without a word."""

from pathlib import Path

import yaml

from wakescope.errors import InputError


def refuse_repeated_keys(config_file: str | Path) -> None:
    # A JSON config may be indented with tabs, which YAML forbids.
    waiting = [yaml.compose(Path(config_file).read_bytes().expandtabs())]
    seen = set()  # an alias leads to a node twice
    while waiting:
        node = waiting.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            waiting += node.value
        elif isinstance(node, yaml.MappingNode):
            lines: dict[str, int] = {}
            for key, value in node.value:
                name, line = str(key.value), key.start_mark.line + 1
                if name in lines:
                    raise InputError(f"{config_file}: `{name}` is given twice, on lines {lines[name]} and {line}.")
                lines[name] = line
                waiting.append(value)
