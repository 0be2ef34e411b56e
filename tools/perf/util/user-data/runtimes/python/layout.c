// SPDX-License-Identifier: GPL-2.0
/*
 * Which CPython a process has, and where its structures have what.
 *
 * From 3.13 on, _PyRuntime starts with those offsets. But the place of each among them
 * changes too, so a newer version is tried as each known one, and has to pass the checks.
 */
#include <string.h>
#include <linux/kernel.h>

#include "user-data/program/find.h"
#include "user-data/program/link.h"
#include "user-data/runtimes/python/python.h"

#define fail user_data_target__fail
#define refuse user_data_target__refuse
#define read_word user_data_target__read_word

#define OLDEST		11
#define NEWEST		15

/* By version, from the oldest. From FIRST_DESCRIBED on, this is where _Py_DebugOffsets has each. */
static const u16 members[NR_PYTHON_MEMBERS][NEWEST - OLDEST + 1] = {
	[RUNTIME_INTERPRETERS]	= {  40,  40,  40,  40,  40 },
	[INTERPRETER_NEXT]	= {   0,   0,  64,  64,  64 },
	[INTERPRETER_THREADS]	= {  16,  72,  72,  72,  72 },
	[THREAD_NEXT]		= {   8,   8, 168, 192, 192 },
	[THREAD_ID]		= { 152, 136, 192, 216, 240 },
	[THREAD_FRAME]		= {   8,   0, 184, 208, 208 },
	[FRAME_PREVIOUS]	= {  48,   8, 232, 256, 320 },
	[FRAME_CODE]		= {  32,   0, 240, 264, 328 },
	[FRAME_INSTRUCTION]	= {  56,  56, 248, 272, 336 },
	[FRAME_OWNER]		= {  69,  70, 264, 288, 352 },
	[CODE_FILE]		= { 112, 112, 280, 320, 384 },
	[CODE_QUALNAME]		= { 128, 128, 296, 336, 400 },
	[CODE_LINES]		= { 136, 136, 304, 344, 408 },
	[CODE_FIRST_LINE]	= {  72,  68, 312, 352, 416 },
	[CODE_BYTECODE]		= { 184, 192, 344, 384, 448 },
	[TEXT_STATE]		= {  32,  32, 544, 624, 720 },
	[TEXT_ASCII]		= {  48,  40, 560, 640, 736 },
	[BYTES_DATA]		= {  32,  32, 528, 608, 704 },
};

/* For those before: see struct python. */
static const struct {
	u16	cframe, outer, free;
} cframes[NEWEST - OLDEST + 1] = {
	{ 56, 16, 304 },
	{ 56,  8, 240 },
};

#define FIRST_DESCRIBED		13
/* Of PY_VERSION_HEX: layouts change until the first release candidate. */
#define RELEASE_CANDIDATE	0xc
#define TYPE_BASIC_SIZE		32
#define TYPE_MEMBERS		240
#define MAX_MEMBERS		64
#define MAX_INTERPRETERS	256
#define MAX_THREADS		64
#define MAX_FRAME_SIZE		128

/* PyMemberDef */
struct member {
	u64	name, type, offset, flags, doc;
};

/* A read that fails gives 0. Threads come and go meanwhile. */
bool python__any_thread(const struct python *python, struct user_data_target *target,
			bool (*visit)(const struct python *python,
				      struct user_data_target *target, u64 state, void *arg),
			void *arg)
{
	u64 interpreter, state;

	read_word(target, python->runtime + python->at[RUNTIME_INTERPRETERS], &interpreter);
	for (int i = 0; interpreter && i < MAX_INTERPRETERS; i++) {
		read_word(target, interpreter + python->at[INTERPRETER_THREADS], &state);
		for (int j = 0; state && j < MAX_THREADS; j++) {
			if (visit(python, target, state, arg))
				return true;
			read_word(target, state + python->at[THREAD_NEXT], &state);
		}
		read_word(target, interpreter + python->at[INTERPRETER_NEXT], &interpreter);
	}
	return false;
}

/* Does the type of code objects tell Python programs of the same offsets? */
static bool code_agrees(const struct python *python, struct user_data_target *target)
{
	static const struct {
		char			name[16];
		enum python_member	member;
	} wanted[] = {
		{ "co_filename",	CODE_FILE },
		{ "co_qualname",	CODE_QUALNAME },
		{ "co_linetable",	CODE_LINES },
		{ "co_firstlineno",	CODE_FIRST_LINE },
	};
	u64 at, size, agreed = 0;
	struct member member;
	char name[16];

	read_word(target, python->code_type + TYPE_BASIC_SIZE, &size);
	read_word(target, python->code_type + TYPE_MEMBERS, &at);

	for (int i = 0; i < MAX_MEMBERS; i++, at += sizeof(member)) {
		if (user_data_target__read(target, at, &member, sizeof(member)) ||
		    user_data_target__read(target, member.name, name, sizeof(name)))
			break;

		for (size_t j = 0; j < ARRAY_SIZE(wanted); j++)
			agreed += !strncmp(name, wanted[j].name, sizeof(name)) &&
				  member.offset == python->at[wanted[j].member];
	}
	return agreed == ARRAY_SIZE(wanted) && size == python->at[CODE_BYTECODE];
}

/* Is the thread in a function with an ASCII name, as far as this layout can tell? */
static bool runs_code(const struct python *python, struct user_data_target *target, u64 state,
		      void *arg __maybe_unused)
{
	u64 frame, code, type, units, instruction, name, length, flags, text;
	const u64 *at = python->at;

	read_word(target, state + at[THREAD_FRAME], &frame);
	read_word(target, frame + at[FRAME_INSTRUCTION], &instruction);
	read_word(target, frame + at[FRAME_CODE], &code);
	code = code >> PYTHON_TAG_BITS << PYTHON_TAG_BITS;
	read_word(target, code + PYTHON_OB_TYPE, &type);
	read_word(target, code + PYTHON_OB_SIZE, &units);
	read_word(target, code + at[CODE_QUALNAME], &name);
	read_word(target, name + PYTHON_OB_SIZE, &length);
	read_word(target, name + at[TEXT_STATE], &flags);
	read_word(target, name + at[TEXT_ASCII] + length - 1, &text);

	return type == python->code_type && instruction - code - at[CODE_BYTECODE] < 2 * units &&
	       (flags >> PYTHON_STATE_LOW) % (1 << PYTHON_STATE_BITS) == PYTHON_ASCII &&
	       (text & 0xff) && !(text & 0xff80);
}

/* Fill in the offsets of @python as if it were 3.@minor, and see whether they can be right. */
static bool try_version(struct python *python, struct user_data_target *target, int minor)
{
	u64 *at = python->at;

	python->cframe = cframes[minor - OLDEST].cframe;
	python->outer = cframes[minor - OLDEST].outer;
	python->free = cframes[minor - OLDEST].free;

	for (int i = 0; i < NR_PYTHON_MEMBERS; i++) {
		at[i] = members[i][minor - OLDEST];
		if (minor >= FIRST_DESCRIBED)
			read_word(target, python->runtime + at[i], &at[i]);
	}

	/* It has a length and a pointer for its UTF-8, and in 3.11 a length for its wchar_t. */
	python->wide = at[TEXT_ASCII] + (minor == 11 ? 3 : 2) * sizeof(u64);

	return at[FRAME_INSTRUCTION] < at[FRAME_OWNER] && at[FRAME_OWNER] < MAX_FRAME_SIZE &&
	       code_agrees(python, target);
}

static int check_cookie(const struct python *python, struct user_data_target *target)
{
	struct {
		char	cookie[8];
		u64	version;
		u64	free_threaded;
	} head;
	int err = user_data_target__read(target, python->runtime, &head, sizeof(head));

	if (err)
		return err;

	if (memcmp(head.cookie, "xdebugpy", sizeof(head.cookie)))
		return refuse(target, "Python 3.%u is not a known version: it has no %s",
			      python->minor, "_Py_DebugOffsets");

	/* Its objects have another head, and each of its threads its own instructions. */
	if (head.free_threaded)
		return refuse(target, "free-threaded Python 3.%u is not a known version",
			      python->minor);
	return 0;
}

static int try_newer(struct python *python, struct user_data_target *target)
{
	int fitting = 0, nr = 0;

	for (int minor = FIRST_DESCRIBED; minor <= NEWEST; minor++) {
		if (try_version(python, target, minor)) {
			fitting = minor;
			nr++;
		}
	}

	if (nr != 1)
		return refuse(target, "Python 3.%u is not a known version (3.%u to 3.%u are), %s",
			      python->minor, OLDEST, NEWEST,
			      "and its _Py_DebugOffsets is not like theirs");

	if (try_version(python, target, fitting) &&
	    python__any_thread(python, target, runs_code, NULL))
		return 0;

	return fail(target, USER_DATA_NOT_READY,
		    "Python 3.%u is not a known version, and has shown no frame to check",
		    python->minor);
}

static int read_version(struct python *python, struct user_data_target *target)
{
	struct user_data_symbol symbol;
	u64 addr = 0, version = 0;
	int err;

	err = user_data_target__find_address(target, "Py_Version", &addr, &symbol);
	if (err == USER_DATA_ABSENT)
		return refuse(target, "Python before 3.11 is not a known version");

	err = err ?: read_word(target, addr, &version);
	if (err)
		return err;

	python->minor = version >> 16;
	if (version >> 24 != 3 || python->minor < OLDEST)
		return refuse(target, "Python %u.%u is not a known version", (u8)(version >> 24),
			      python->minor);

	python->is_known = python->minor <= NEWEST && (version >> 4 & 0xf) >= RELEASE_CANDIDATE;

	if (python->minor >= FIRST_DESCRIBED)
		return check_cookie(python, target);
	if (!python->is_known)
		return refuse(target, "Python 3.%u alpha or beta is not a known version",
			      python->minor);

	/* Py_TRACE_REFS makes every object larger. */
	if (!user_data_module__find_exported(symbol.module, "_Py_ForgetReference", &symbol))
		return refuse(target, "Python 3.%u with Py_TRACE_REFS is not a known version",
			      python->minor);
	return 0;
}

int python__identify(struct python *python, struct user_data_target *target)
{
	struct user_data_symbol symbol;
	int err;

	err = user_data_target__find_address(target, "_PyRuntime", &python->runtime, &symbol);
	if (err == USER_DATA_ABSENT)
		return fail(target, err, "%s is not CPython 3.%u or later\n%s",
			    user_data_target__path(target), OLDEST,
			    "If it only starts that, name it with --user-data-exe.");
	if (err)
		return err;

	if (target->word != sizeof(u64))
		return refuse(target, "32-bit Python is not a known version");

	err = read_version(python, target) ?:
	      user_data_target__find_address(target, "PyCode_Type", &python->code_type, &symbol) ?:
	      user_data_target__load_libraries(target);
	if (err)
		return err;

	/* Until it is relocated, a type has none of its pointers. */
	if (target->linking)
		return fail(target, USER_DATA_NOT_READY, "%s is still being linked",
			    user_data_target__path(target));

	if (!python->is_known)
		return try_newer(python, target);

	if (!try_version(python, target, python->minor))
		return refuse(target, "this Python 3.%u has other code objects than the known one",
			      python->minor);
	return 0;
}
