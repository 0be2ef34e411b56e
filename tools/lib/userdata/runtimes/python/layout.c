// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file finds out which CPython a process has, and the offsets in its structures.
 *
 * From 3.13 on, _PyRuntime starts with those offsets, but their order changes between versions.
 * So a version that we do not know is tried as each known version, and has to pass the checks.
 */
#include "resolve/link.h"
#include "runtimes/python/python.h"
#include "runtimes/runtime.h"

static const u16 offsets[][NR_PYTHON_MEMBERS] = {
#include "runtimes/python/offsets.h"
};

#define PYTHON_OLDEST		11
#define PYTHON_NEWEST		((int)ARRAY_SIZE(offsets) - 1)
/* The offsets of a version can change until PY_VERSION_HEX has this release level. */
#define RELEASE_CANDIDATE	0xc
#define MAX_TYPE_MEMBERS	64
#define MAX_INTERPRETERS	256
#define MAX_THREAD_STATES	64
#define MAX_FRAME_SIZE		128

/* Returns 0 if the word cannot be read, since threads come and go meanwhile. */
static u64 word_at(const struct python *python, u64 addr)
{
	u64 word;

	return program__peek(python->program, addr, &word, WORD) == WORD ? word : 0;
}

static u64 member_of(const struct python *python, u64 object, enum python_member member)
{
	return word_at(python, object + python->at[member]);
}

bool python__any_thread(const struct python *python, python_thread_fn visit, void *arg)
{
	u64 interpreter = member_of(python, python->runtime, RUNTIME_INTERPRETERS);

	for (int i = 0; interpreter && i < MAX_INTERPRETERS; i++) {
		u64 state = member_of(python, interpreter, INTERPRETER_THREADS);

		for (int j = 0; state && j < MAX_THREAD_STATES; j++) {
			if (visit(python, state, arg))
				return true;
			state = member_of(python, state, THREAD_NEXT);
		}
		interpreter = member_of(python, interpreter, INTERPRETER_NEXT);
	}
	return false;
}

/* PyCode_Type lists the attributes of code objects. Does it have the same offsets for them? */
static bool code_agrees(const struct python *python)
{
	static const char wanted[][16] = {
		[CODE_FILE] = "co_filename", [CODE_QUALNAME] = "co_qualname",
		[CODE_LINES] = "co_linetable", [CODE_FIRST_LINE] = "co_firstlineno",
	};
	u64 at = word_at(python, python->code_type + PYTHON_TYPE_MEMBERS);
	struct { u64 name, type, offset, flags, doc; } member;
	char name[sizeof(*wanted)];
	int agreed = 0;

	for (int i = 0; i < MAX_TYPE_MEMBERS; i++, at += sizeof(member)) {
		if (program__read(python->program, at, &member, sizeof(member)) ||
		    program__read(python->program, member.name, name, sizeof(name)))
			break;

		for (int j = CODE_FILE; j <= CODE_FIRST_LINE; j++)
			agreed += !strncmp(name, wanted[j], sizeof(name)) &&
				  member.offset == python->at[j];
	}
	return agreed == CODE_FIRST_LINE - CODE_FILE + 1 &&
	       word_at(python, python->code_type + PYTHON_TYPE_BASIC_SIZE) ==
	       python->at[CODE_BYTECODE];
}

/* Is the thread in a function with an ASCII name, as far as these offsets can tell? */
static bool runs_code(const struct python *python, u64 state, void *arg __maybe_unused)
{
	u64 frame = member_of(python, state, THREAD_FRAME);
	u64 code = member_of(python, frame, FRAME_CODE) >> PYTHON_TAG_BITS << PYTHON_TAG_BITS;
	u64 position = member_of(python, frame, FRAME_INSTRUCTION) - code;
	u64 name = member_of(python, code, CODE_QUALNAME);
	u64 end = member_of(python, name + word_at(python, name + PYTHON_OB_SIZE) - 1, TEXT_ASCII);
	u64 flags = member_of(python, name, TEXT_STATE) >> PYTHON_STATE_LOW;

	return word_at(python, code + PYTHON_OB_TYPE) == python->code_type &&
	       position - python->at[CODE_BYTECODE] < 2 * word_at(python, code + PYTHON_OB_SIZE) &&
	       flags % (1 << PYTHON_STATE_BITS) == PYTHON_ASCII && (end & 0xff) && !(end & 0xff80);
}

/* Fill in the offsets of @python as if it were 3.@minor. Returns whether they can be right. */
static bool try_version(struct python *python, int minor)
{
	u64 *at = python->at;

	for (int i = 0; i < NR_PYTHON_MEMBERS; i++) {
		at[i] = offsets[minor][i];
		if (minor >= PYTHON_FIRST_DESCRIBED && i < NR_DESCRIBED_MEMBERS)
			at[i] = word_at(python, python->runtime + at[i]);
	}

	return at[FRAME_INSTRUCTION] < at[FRAME_OWNER] && at[FRAME_OWNER] < MAX_FRAME_SIZE &&
	       code_agrees(python);
}

static int refuse(const struct python *python, const char *before, const char *after)
{
	return program__refuse(python->program, "%sPython 3.%u is not a known version%s", before,
			       python->minor, after);
}

static int check_debug_offsets(const struct python *python)
{
	struct {
		char	cookie[8];
		u64	version, free_threaded;
	} head;
	int err = program__read(python->program, python->runtime, &head, sizeof(head));

	if (!err && memcmp(head.cookie, "xdebugpy", sizeof(head.cookie)))
		return refuse(python, "", ": it has no _Py_DebugOffsets");

	/* There, objects have another header, and each thread has its own instructions. */
	return err ?: head.free_threaded ? refuse(python, "free-threaded ", "") : 0;
}

static int try_newer(struct python *python)
{
	int fitting = 0, nr = 0;

	for (int minor = PYTHON_FIRST_DESCRIBED; minor <= PYTHON_NEWEST; minor++) {
		if (try_version(python, minor)) {
			fitting = minor;
			nr++;
		}
	}

	if (nr != 1)
		return program__refuse(python->program,
				       "Python 3.%u is not a known version (3.%u to 3.%u are), and its _Py_DebugOffsets is not like theirs",
				       python->minor, PYTHON_OLDEST, PYTHON_NEWEST);

	if (try_version(python, fitting) && python__any_thread(python, runs_code, NULL))
		return 0;

	return program__fail(python->program, USERDATA_ERR_NOT_READY,
			     "Python 3.%u is not a known version, and has shown no frame to check",
			     python->minor);
}

static int read_version(struct python *python)
{
	struct program *program = python->program;
	struct elf_symbol symbol;
	u64 addr = 0, version = 0;
	int err = program__find_address(program, "Py_Version", &addr, &symbol) ?:
		  program__read_word(program, addr, &version);

	if (err == USERDATA_ERR_ABSENT)
		return program__refuse(program, "Python before 3.11 is not a known version");
	if (err)
		return err;

	python->minor = version >> 16;
	if (version >> 24 != 3 || python->minor < PYTHON_OLDEST)
		return program__refuse(program, "Python %u.%u is not a known version",
				       (u8)(version >> 24), python->minor);

	python->is_known = python->minor <= PYTHON_NEWEST &&
			   (version >> 4 & 0xf) >= RELEASE_CANDIDATE;

	if (python->minor >= PYTHON_FIRST_DESCRIBED)
		return check_debug_offsets(python);
	if (!python->is_known)
		return refuse(python, "an alpha or beta of ", "");

	/* Py_TRACE_REFS makes every object larger. */
	if (!module__find_exported(symbol.module, "_Py_ForgetReference", &symbol))
		return refuse(python, "with Py_TRACE_REFS, ", "");
	return 0;
}

int python__identify(struct python *python)
{
	struct program *program = python->program;
	struct elf_symbol symbol;
	int err = read_version(python) ?:
		  program__find_address(program, "PyCode_Type", &python->code_type, &symbol) ?:
		  program__load_libraries(program);

	if (err)
		return err;

	/* Until PyCode_Type is relocated, it has none of its pointers. */
	if (program->linking)
		return program__fail(program, USERDATA_ERR_NOT_READY, "%s is still being linked",
				     program__path(program));

	if (!python->is_known)
		return try_newer(python);
	return try_version(python, python->minor) ? 0 :
	       refuse(python, "this build of ", ": it has other code objects");
}
