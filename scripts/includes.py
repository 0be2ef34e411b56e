# SPDX-License-Identifier: GPL-2.0
"""Check which files include which, in the library, in perf and in the kernel."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter

LIB = 'tools/lib/userdata/'
UTIL = 'tools/perf/util/'

# Each row has a layer's name, its files, and the other layers that it may include.
# A file is in the first layer whose pattern it matches; "*" also matches a "/".
# Headers of the system are in no layer, and any file may include them.
LAYERS = [
    # This program is no part of the library. It includes CPython's internal headers.
    ('unchecked', LIB + 'runtimes/python/generate.c', '*'),
    ('public', LIB + 'include/*', ''),
    ('decode', LIB + 'decode/*', 'public'),
    ('resolve', LIB + 'resolve/*', 'public decode'),
    ('runtimes', LIB + 'runtimes/*', 'public decode resolve'),
    ('bind', LIB + 'bind/*', 'public decode resolve runtimes'),
    ('examples', LIB + 'examples/*', 'public'),

    ('migrate', UTIL + 'user-data/migrate/*', 'public perf shared'),
    ('record', UTIL + 'user-data/record/*', 'public perf shared'),
    ('report', UTIL + 'user-data/report/*', 'public perf shared migrate sort'),
    ('unknown', UTIL + 'user-data/*/*', ''),
    ('shared', UTIL + 'user-data/*', 'public perf migrate'),
    ('value-profile', UTIL + 'value-profile/*', 'public perf shared report'),
    ('sort', UTIL + 'sort.[ch]', 'public perf shared report value-profile'),
    ('sort', UTIL + 'hist.[ch]', 'public perf shared report value-profile'),
    ('perf', 'tools/perf/*', 'public shared migrate record report value-profile sort'),

    ('unchecked', LIB + 'tests/*', '*'),
    ('unknown', LIB + '*', ''),
    ('unchecked', '*', '*'),
]
# No circle of includes may run through these files. x.c and x.h count as one file.
NO_CIRCLES = (LIB, UTIL + 'user-data/', UTIL + 'value-profile/', 'kernel/events/user_data')


def layer_of(name: str) -> tuple[str, list[str]]:
    return next((layer, allowed.split()) for layer, pattern, allowed in LAYERS
                if fnmatchcase(name, pattern))


def resolve(user: str, quote: str, header: str, files: dict[str, str]) -> str | None:
    """Return the file that an include means, or None for a header of the system."""
    beside = [posixpath.dirname(user)] if quote == '"' else []
    for folder in (*beside, LIB + 'include', LIB, UTIL, 'tools/perf'):
        name = posixpath.normpath(posixpath.join(folder, header))
        if name in files or layer_of(name)[0] == 'sort':
            return name
    # Any other header in quotes is one of perf's own, and so are those of libperf.
    if quote == '"' or header.startswith(('perf/', 'internal/')):
        return 'tools/perf/' + posixpath.basename(header)
    return None


def circle_faults(graph: dict[str, set[str]]) -> Iterator[str]:
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            circle = error.args[1][::-1]
            yield f'these files include each other in a circle: {" -> ".join(circle)}'
            graph[circle[0]].remove(circle[1])


def include_faults(files: dict[str, str]) -> Iterator[str]:
    """Check C files, given as their names in the kernel tree and their texts."""
    graph: dict[str, set[str]] = {}
    for name, text in sorted(files.items()):
        layer, allowed = layer_of(name)
        if layer == 'unknown':
            yield f'{name} is in no layer; the layers are in scripts/includes.py'
            continue
        for quote, header in re.findall(r'^\s*#\s*include\s*(["<])(.*?)[">]', text, re.MULTILINE):
            other = resolve(name, quote, header, files)
            if not other:
                continue
            if allowed != ['*'] and layer_of(other)[0] not in (layer, *allowed):
                yield f'{name} may not include {header}'
            elif name.startswith(NO_CIRCLES) and name[:-2] != other[:-2]:
                graph.setdefault(name[:-2], set()).add(other[:-2])
    yield from circle_faults(graph)
