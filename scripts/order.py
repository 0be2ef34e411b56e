# SPDX-License-Identifier: GPL-2.0
"""Find the patches that need a later patch, without compiling anything.

Suppose that patch 10 adds a call of foo(), and patch 12 adds foo(). The history
tells which patch adds each line, and ctags tells which line defines each name, so
the call can be seen to come too early. The same is done for the files that are
named by an #include, a makefile or a test script.

A line counts from the patch by which it is compiled. That can be later than the
patch that adds it: a header has to be included, an object has to be listed in a
makefile, and a Kconfig option around either has to be one that can be turned on.

This check knows names but not types. It misses a call with the wrong arguments,
and a structure's member whose name an earlier structure also has. Only
"make lint-series" proves that each patch builds.
"""

import posixpath
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from history import STOCK, History
from patchset import TOOLS, Error

CTAGS = ['ctags', '--options=NONE', '--language-force=C', '--kinds-C=+lpxzDL-h', '--fields=Kzfe',
         '--excmd=number', '--sort=no', '-f', '-',
         # ctags reads no headers, so it has to be told of the macros that declare a name.
         '-D', 'DEFINE_PER_CPU(type,name)=type name',
         '-D', 'DECLARE_PER_CPU(type,name)=extern type name',
         '-D', 'DEFINE_SUITE(text,name)=int suite__##name',
         '-D', 'DECLARE_SUITE(name)=extern int suite__##name',
         '-I', '__maybe_unused,__packed,__read_mostly,__uninitialized,__aligned+,__printf+']
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])(.+?)[">]|include::(.+?)\[')
IF_OPTION = re.compile(r'^#\s*(?:ifdef |if IS_\w+\(|if defined\()CONFIG_(\w+)[^|]*$')
NOT_CODE = re.compile(r'''/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|'''
                      r'#\s*(?:include|if|elif|undef)[^\n]*', re.DOTALL)
# C keeps the names of members and of structures apart from all other names. Here
# they are written ".name" and "struct name".
NAME = re.compile(r'(?:(\.|->)|\b(struct|union|enum)\s+|\b)([A-Za-z_]\w*)(\s*[*;])?')
PREFIXES = {'member': '.', 'struct': 'struct ', 'union': 'struct ', 'enum': 'struct '}
DECLARATIONS = ('prototype', 'externvar')
LOCAL = ('local', 'parameter', 'macroparam', 'label')
MAKEFILE = re.compile(r'(^|/)(Build|Kbuild|Makefile[^/]*|[^/]*\.mk)$')


class Line(NamedTuple):
    file: str
    number: int
    patch: int
    text: str


class Tag(NamedTuple):
    file: str
    first: int
    last: int
    patch: int
    kind: str
    static: bool


def names_in(code: str) -> Iterator[str]:
    for member, struct, name, pointer in NAME.findall(code):
        # A pointer to a structure does not need the structure's definition.
        if not (struct and pointer):
            yield ('.' if member else 'struct ' if struct else '') + name


def same_part(one: str, other: str) -> bool:
    return one.startswith(TOOLS) == other.startswith(TOOLS)


class Order:
    def __init__(self, history: History) -> None:
        self.history = history
        self.never = len(history.subjects)
        self.by_basename: dict[str, list[str]] = defaultdict(list)
        for file in history.lines:
            self.by_basename[posixpath.basename(file)].append(file)

        self.code = {file: NOT_CODE.sub(lambda found: ' ' + '\n' * found[0].count('\n'),
                                        ''.join(lines)).split('\n')
                     for file, lines in history.lines.items() if file.endswith(('.c', '.h'))}
        self.tags = self.run_ctags()
        # For each line in a function or a macro, this has the tag of that function or macro.
        self.scopes = {(tag.file, number): tag for tags in self.tags.values() for tag in tags
                       if tag.kind in ('function', 'macro', 'prototype')
                       for number in range(tag.first, tag.last + 1)}
        self.in_stock = self.find_stock_names()

        # Each of these is a line, and a file of the series that the line names.
        self.includes = list(self.find_includes())
        self.listed = list(self.find_listed())
        self.options = self.find_options()

        self.built = cache(self.find_built)
        self.guards = cache(self.find_guards)
        self.headers = cache(self.find_headers)
        self.late = cache(self.find_late)

    def lines(self, file: str) -> Iterator[Line]:
        for number, text in enumerate(self.history.lines[file]):
            yield Line(file, number, self.history.owners[file][number], text)

    def added_lines(self, pattern: str | re.Pattern[str]) -> Iterator[Line]:
        """Yield the lines that the series adds to the files whose names match."""
        for file in self.history.lines:
            if re.search(pattern, file):
                yield from (line for line in self.lines(file) if line.patch != STOCK)

    def run_ctags(self) -> dict[str, list[Tag]]:
        tags: dict[str, list[Tag]] = defaultdict(list)
        if not self.code:
            return tags
        done = subprocess.run([*CTAGS, *self.code], cwd=self.history.repo, text=True,
                              errors='replace', capture_output=True)
        if done.returncode:
            raise Error(f'this check needs Universal Ctags, and ctags says: {done.stderr.strip()}')

        for row in done.stdout.splitlines():
            name, file, place, *rest = row.split('\t')
            fields = dict(field.split(':', 1) for field in rest)
            # ctags takes an attribute such as __cacheline_aligned for the name of a variable.
            if name.startswith('__') and fields['kind'] not in ('function', 'macro', 'prototype'):
                continue
            first = int(place.rstrip(';"')) - 1
            tags[PREFIXES.get(fields['kind'], '') + name].append(Tag(
                file, first, int(fields.get('end', first + 1)) - 1,
                self.history.owners[file][first], fields['kind'], 'file' in fields))
        return tags

    def find_stock_names(self) -> dict[str, set[str]]:
        """Map each name to the files that have it before they are patched."""
        texts = {file: [code[line.number] for line in self.lines(file) if line.patch == STOCK]
                 for file, code in self.code.items()}
        for removal in self.history.removals:
            if removal.owner == STOCK and removal.name in texts:
                texts[removal.name].append(removal.text)

        files = defaultdict(set)
        for file, text in texts.items():
            for name in set(names_in('\n'.join(text))):
                files[name].add(file)
        return files

    def resolve(self, path: str, user: str, quoted: bool) -> str | None:
        """Find the file of the series that an include in the file user means."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(user), path))
        if quoted and beside in self.history.lines:
            return beside
        # Otherwise the path starts in an include directory, or in a folder above the user.
        found = [file for file in self.by_basename.get(posixpath.basename(path), [])
                 if file.endswith('/' + path) and same_part(file, user)
                 and ((start := file.removesuffix(path)).endswith(('include/', 'uapi/'))
                      or quoted and (user.startswith(start) or start == 'tools/perf/util/'))]
        found.sort(key=lambda file: self.history.created.get(file, STOCK))
        return found[0] if found else None

    def find_includes(self) -> Iterator[tuple[Line, str]]:
        for line in self.added_lines(r'\.([chS]|cpp|txt)$'):
            if found := INCLUDE.match(line.text):
                if header := self.resolve(found[2] or found[3], line.file, found[1] != '<'):
                    yield line, header

    def find_listed(self) -> Iterator[tuple[Line, str]]:
        """Yield the files that makefiles name, also by their object, program or folder."""
        for line in self.added_lines(MAKEFILE):
            text = re.sub(r'#.*|\$\(\w+\)/?', ' ', line.text)
            for word in re.findall(r'\w[-\w./]*', text):
                stem = posixpath.join(posixpath.dirname(line.file), word.removesuffix('.o'))
                for file in (stem, stem + '.c', stem + '.S', stem + 'Build', stem + 'Makefile'):
                    if file in self.history.created:
                        yield line, file

    def find_scripts(self) -> Iterator[tuple[Line, str, int]]:
        """Yield what each script sources, imports or runs, and the patch that adds it."""
        files = defaultdict(list)
        for file, patch in self.history.created.items():
            files[posixpath.basename(file)].append((patch, file))
        # perf's tests have their programs in $progs, where a makefile has built them.
        programs = defaultdict(list)
        for line in self.added_lines(MAKEFILE):
            for word in re.findall(r'[-\w.]+', line.text.partition('#')[0]):
                programs[word].append((line.patch, line.file))

        for line in self.added_lines(r'\.(sh|py)$'):
            text = re.sub(r'(^|\s)#.*', '', line.text)
            named = [(word, files) for word in re.findall(r'[-\w]+\.\w+', text)]
            named += [(f'{word}.py', files)
                      for word in re.findall(r'^\s*(?:from|import) (\w+)', text)]
            named += [(word, programs) for word in re.findall(r'progs\W*/([-\w.]+)', text)]
            folder = posixpath.dirname(line.file).removesuffix('/lib') + '/'
            for word, known in named:
                if near := [patch for patch, file in known[word] if file.startswith(folder)]:
                    yield line, word, min(near)

    def find_options(self) -> dict[str, int]:
        """Map each new Kconfig option to the first patch with which it can be on."""
        options: dict[str, int] = {}
        selected: dict[str, int] = {}
        depends = []
        option = ''
        for line in self.added_lines(r'Kconfig[^/]*$'):
            match line.text.split():
                case ['config', option]:
                    options[option] = line.patch
                case ['select', other, *_]:
                    selected[other] = min(line.patch, selected.get(other, self.never))
                case ['depends', 'on', *others] if option and '||' not in others:
                    depends += [(option, other) for other in others]

        for option in options:
            options[option] = max(options[option], selected.get(option, STOCK))
        for option, other in depends * len(options):
            options[option] = max(options[option], options.get(other, STOCK))
        return options

    def turned_on(self, line: Line) -> int:
        """Return the first patch with which the options on a line of a makefile can be on."""
        text = line.text
        for before in reversed(self.history.lines[line.file][:line.number]):
            if not before.endswith('\\\n'):
                break
            text += before
        return max((self.options.get(option, STOCK)
                    for option in re.findall(r'CONFIG_(\w+)', text)), default=STOCK)

    def find_guards(self, file: str) -> list[int]:
        """Return, for each line, the first patch with which the #ifdefs around it can be true."""
        guards, nested = [], [STOCK]
        for text in self.history.lines[file]:
            if re.match(r'#\s*(else|elif|endif)', text) and len(nested) > 1:
                nested.pop()
            guards.append(nested[-1])
            if re.match(r'#\s*(if|else|elif)', text):
                option = ''.join(IF_OPTION.findall(text))
                nested.append(max(nested[-1], self.options.get(option, STOCK)))
        return guards

    def present_from(self, line: Line) -> int:
        """Return the first patch with which a line takes effect, if its file is read at all."""
        if MAKEFILE.search(line.file):
            return max(line.patch, self.turned_on(line))
        return max(line.patch, self.guards(line.file)[line.number])

    def counts_from(self, line: Line) -> int:
        return max(self.present_from(line), self.built(line.file))

    def find_built(self, file: str, inside: frozenset[str] = frozenset()) -> int:
        """Return the first patch with which a build reads this file."""
        if file not in self.history.created:
            return STOCK
        inside |= {file}
        times = [self.counts_from(line) for line, other in self.listed
                 if other == file and line.file not in inside and not file.endswith('.h')]
        times += [max(self.present_from(line), self.built(line.file, inside))
                  for line, other in self.includes if other == file and line.file not in inside]
        return max(self.history.created[file], min(times, default=STOCK))

    def find_headers(self, file: str) -> dict[str, int]:
        """Map the file, and each added file that it includes, to the patch that includes it."""
        since = {file: STOCK}
        # A header that Linux already has is taken to be included wherever it could be.
        since |= {other: STOCK for other in self.code if other.endswith('.h')
                  and other not in self.history.created and same_part(file, other)}
        # A C file that is included into another sees what the other has.
        since |= {line.file: STOCK for line, other in self.includes
                  if other == file and file.endswith('.c')}
        todo = list(since)
        while todo:
            user = todo.pop()
            for line, header in self.includes:
                if line.file == user:
                    patch = max(since[user], line.patch)
                    if patch < since.get(header, self.never):
                        since[header] = patch
                        todo.append(header)
        return since

    def is_in_stock(self, name: str, user: str) -> bool:
        """Tell whether the name is older than the series, and not private to another file."""
        defining = {tag.file for tag in self.tags[name] if tag.file.endswith('.c')}
        return any(file == user or same_part(file, user) and file not in defining
                   for file in self.in_stock.get(name, ()))

    def find_late(self, name: str, user: str, scope: Tag | None, now: int,
                  inside: frozenset[str] = frozenset()) -> int | None:
        """Return the later patch that a file needs in order to use a name now, if any."""
        if name not in self.tags or name in inside or self.is_in_stock(name, user):
            return None
        headers = self.headers(user)
        visible = {tag: max(tag.patch, headers[tag.file]) for tag in self.tags[name]
                   if tag.file in headers and (tag.kind not in LOCAL or scope is not None
                                               and self.scopes.get((tag.file, tag.first)) == scope)}
        present = [tag for tag, patch in visible.items() if patch <= now]
        if not present:
            return min(visible.values(), default=None)
        # What a header names has to be defined only once a C file uses it.
        if user.endswith('.h') or any(tag.kind in LOCAL for tag in present):
            return None
        if any(tag.kind in DECLARATIONS for tag in present):
            return self.late_definition(name, user, now)

        # To use a macro or an inline function of a header is to use what its body names.
        tag, *others = present
        if not others and tag.kind in ('macro', 'function') and tag.file.endswith('.h'):
            body = '\n'.join(self.code[tag.file][line.number] for line in self.lines(tag.file)
                             if tag.first <= line.number <= tag.last
                             and self.present_from(line) <= now)
            for other in sorted(set(names_in(body))):
                if late := self.late(other, user, tag, now, inside | {name}):
                    return late
        return None

    def late_definition(self, name: str, user: str, now: int) -> int | None:
        """Return the later patch that defines a name which is so far only declared."""
        definitions = [tag for tag in self.tags[name] if tag.kind in ('function', 'variable')
                       and tag.file.endswith('.c') and same_part(tag.file, user)
                       and (tag.file == user or not tag.static)]
        if not definitions:
            return None
        first = min(definitions, key=lambda tag: max(tag.patch, self.built(tag.file)))
        defined = max(first.patch, self.built(first.file))

        # Until the option for the definition can be on, calls go to a stub or are dead code.
        now = max(now, min((self.turned_on(line) for line, file in self.listed
                            if file == first.file), default=STOCK))
        return defined if defined > now else None

    def needs(self) -> Iterator[tuple[Line, str, int]]:
        """Yield each line that comes too early, what it uses, and the patch which adds that."""
        named = [(line, file, self.history.created.get(file, STOCK))
                 for line, file in self.includes + self.listed]
        for line, what, patch in (*named, *self.find_scripts()):
            if patch > self.counts_from(line):
                yield line, what, patch

        defined_at = {(name, tag.file, tag.first)
                      for name, tags in self.tags.items() for tag in tags}
        for line in self.added_lines(r'\.[ch]$'):
            scope = self.scopes.get((line.file, line.number))
            # The body of a header's macro is checked where the macro is used.
            if scope and scope.kind == 'macro' and line.file.endswith('.h'):
                continue
            for name in names_in(self.code[line.file][line.number]):
                if (name, line.file, line.number) not in defined_at:
                    if late := self.late(name, line.file, scope, self.counts_from(line)):
                        yield line, name, late


def order_faults(history: History) -> Iterator[str]:
    """Describe each pair of patches of which the earlier needs the later."""
    seen = set()
    for line, what, later in sorted(Order(history).needs(), key=lambda need: need[0].patch):
        if (line.patch, later) not in seen:
            seen.add((line.patch, later))
            yield (f'{line.file}:{line.number + 1}: {history.title(line.patch)} uses {what}, '
                   f'which needs the later {history.title(later)}')
