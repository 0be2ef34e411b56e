// SPDX-License-Identifier: GPL-2.0
/*
 * --user-data python: the function that a CPython thread is running.
 *
 * The interpreter's own notions of the current thread state name the holder of
 * the GIL, or nothing in a thread without it. What is behind
 * PyGILState_GetThisThreadState() is right in every thread: a pthread key, or
 * from 3.15 on a thread-local variable.
 */
#include <string.h>
#include <linux/kernel.h>

#include "user-data/plan/plan.h"
#include "user-data/program/find.h"
#include "user-data/program/link.h"
#include "user-data/runtimes/runtime.h"

#define fail user_data_target__fail
#define refuse user_data_target__refuse

enum member {
	RUNTIME_INTERPRETERS,
	INTERPRETER_THREADS,
	THREAD_NEXT,
	THREAD_ID,
	THREAD_FRAME,
	FRAME_CODE,
	CODE_QUALNAME,
	ASCII_TEXT,
	NR_MEMBERS,
};

/**
 * struct layout - the structures of one version, on a 64-bit machine
 * @minor: the version is 3.@minor
 * @described: @at is not each member's offset, but the place of that offset in
 *	_Py_DebugOffsets, with which _PyRuntime starts
 * @cframe: if not 0, where a thread state points to the _PyCFrame that has its frame
 * @at: by &enum member
 */
static const struct layout {
	u8	minor;
	bool	described;
	u64	cframe;
	u64	at[NR_MEMBERS];
} layouts[] = {
	{ 11, false, 56, { 40, 16,   8, 152,   8,  32, 128,  48 } },
	{ 12, false, 56, { 40, 72,   8, 136,   0,   0, 128,  40 } },
	{ 13, true,   0, { 40, 72, 168, 192, 184, 240, 296, 560 } },
	{ 14, true,   0, { 40, 72, 192, 216, 208, 264, 336, 640 } },
	{ 15, true,   0, { 40, 72, 192, 240, 208, 328, 400, 736 } },
};

#define FIRST_WITHOUT_KEY	15
/* Of PY_VERSION_HEX: layouts change until the first release candidate. */
#define RELEASE_CANDIDATE	0xc
/* glibc keeps thread-specific data in this many blocks of this many keys. */
#define KEY_BLOCKS		32
#define KEYS_PER_BLOCK		32
#define MAX_THREADS_TRIED	64

struct specific {
	u64	sequence;
	u64	data;
};

static int find_address(struct user_data_target *target, const char *name, u64 *addr,
			struct user_data_symbol *symbol)
{
	return user_data_target__find(target, name, symbol) ?:
	       user_data_target__address(target, symbol, addr);
}

static int read_debug_offsets(struct user_data_target *target, u64 runtime, struct layout *layout)
{
	struct {
		char	cookie[8];
		u64	version;
		u64	free_threaded;
	} head;
	int err = user_data_target__read(target, runtime, &head, sizeof(head));

	if (err)
		return err;
	if (memcmp(head.cookie, "xdebugpy", sizeof(head.cookie)))
		return refuse(target, "this Python 3.%u has no _Py_DebugOffsets",
			      layout->minor);

	/* Its frames refer to their code by tagged pointers. */
	if (head.free_threaded)
		return refuse(target, "free-threaded Python 3.%u is not a known version",
			      layout->minor);

	for (int i = 0; !err && i < NR_MEMBERS; i++)
		err = user_data_target__read_word(target, runtime + layout->at[i], &layout->at[i]);
	return err;
}

static int find_layout(struct user_data_target *target, u64 *runtime, struct layout *layout)
{
	const struct layout *known = layouts, *newest = &layouts[ARRAY_SIZE(layouts) - 1];
	struct user_data_symbol symbol;
	u64 addr = 0, version = 0;
	int err;

	err = find_address(target, "_PyRuntime", runtime, &symbol);
	if (err == USER_DATA_ABSENT)
		return fail(target, err, "%s is not CPython 3.%u or later\n%s",
			    user_data_target__path(target), layouts[0].minor,
			    "If it only starts that, name it with --user-data-exe.");
	if (err)
		return err;

	if (target->word != sizeof(u64))
		return refuse(target, "32-bit Python is not a known version");

	err = find_address(target, "Py_Version", &addr, &symbol);
	if (err == USER_DATA_ABSENT)
		return refuse(target, "Python before 3.11 is not a known version");

	err = err ?: user_data_target__read_word(target, addr, &version);
	if (err)
		return err;

	while (known <= newest && version >> 16 != (0x300U | known->minor))
		known++;

	if (known > newest || (version >> 4 & 0xf) < RELEASE_CANDIDATE)
		return refuse(target,
			      "Python %u.%u%s is not a known version (3.%u to 3.%u are)",
			      (u8)(version >> 24), (u8)(version >> 16),
			      known > newest ? "" : " alpha or beta",
			      layouts[0].minor, newest->minor);

	*layout = *known;
	if (layout->described)
		return read_debug_offsets(target, *runtime, layout);

	/* Py_TRACE_REFS makes every object larger. */
	if (!user_data_module__find_exported(symbol.module, "_Py_ForgetReference", &symbol))
		return refuse(target,
			      "Python 3.%u with Py_TRACE_REFS is not a known version",
			      layout->minor);
	return 0;
}

/* Lead @chain to the slot in which the thread @pthread keeps @state. */
static bool find_slot(struct user_data_target *target, u64 pthread, u64 state, u32 table,
		      struct user_data_chain *chain)
{
	struct specific keys[KEYS_PER_BLOCK];
	u64 blocks[KEY_BLOCKS];

	if (user_data_target__read(target, pthread + table, blocks, sizeof(blocks)))
		return false;

	for (unsigned int i = 0; i < KEY_BLOCKS; i++) {
		if (!blocks[i] || user_data_target__read(target, blocks[i], keys, sizeof(keys)))
			continue;

		for (unsigned int key = 0; key < KEYS_PER_BLOCK; key++) {
			u64 slot = key * sizeof(*keys) + offsetof(struct specific, data);

			if (keys[key].data != state)
				continue;

			/* The first block is inside struct pthread. */
			if (!i) {
				user_data_chain__add(chain, blocks[0] - pthread + slot);
			} else {
				user_data_chain__add(chain, table + i * sizeof(*blocks));
				user_data_chain__load(chain, slot);
			}
			return true;
		}
	}
	return false;
}

/* Which key it is depends on who took one before: see where a thread has its state. */
static int find_key(struct user_data_target *target, u64 runtime, const struct layout *layout,
		    struct user_data_chain *chain)
{
	u64 interpreter = 0, state = 0, pthread;
	u32 table = 0, size = 0;
	int err;

	err = user_data_target__load_libraries(target) ?:
	      user_data_target__thread_db(target, "pthread_specific", &table) ?:
	      user_data_target__thread_db(target, "sizeof_pthread", &size) ?:
	      user_data_target__read_word(target, runtime + layout->at[RUNTIME_INTERPRETERS],
					  &interpreter);
	if (err)
		return err;

	/* The thread pointer is at the start of struct pthread, or at its end. */
	chain->path.base = PERF_USER_DATA_BASE_TLS;
	if (target->machine == EM_AARCH64)
		user_data_chain__add(chain, -(u64)size);
	else if (target->machine != EM_X86_64)
		return refuse(target, "Python on machine %u is not a known version",
			      target->machine);

	/* A read that fails gives 0. Threads come and go meanwhile. */
	if (interpreter)
		user_data_target__read_word(target, interpreter + layout->at[INTERPRETER_THREADS],
					    &state);

	for (int i = 0; state && i < MAX_THREADS_TRIED; i++) {
		user_data_target__read_word(target, state + layout->at[THREAD_ID], &pthread);
		if (pthread && find_slot(target, pthread, state, table, chain))
			return 0;
		user_data_target__read_word(target, state + layout->at[THREAD_NEXT], &state);
	}

	return fail(target, USER_DATA_NOT_READY, "%s has not started a Python interpreter yet",
		    user_data_target__path(target));
}

static int find_state(struct user_data_target *target, u64 runtime, const struct layout *layout,
		      struct user_data_chain *chain)
{
	struct user_data_symbol symbol;
	int err;

	if (layout->minor < FIRST_WITHOUT_KEY)
		return find_key(target, runtime, layout, chain);

	err = user_data_target__find(target, "_Py_tss_gilstate", &symbol);
	if (err == USER_DATA_ABSENT)
		return refuse(target,
			      "this Python 3.%u is stripped of _Py_tss_gilstate; %s",
			      layout->minor, "install its debug symbols");

	return err ?: user_data_chain__to_symbol(chain, target, &symbol);
}

static int add(struct user_data_plan *plan, struct user_data_target *target,
	       const struct user_data_expr *expr)
{
	struct user_data_place name = { .type = USER_DATA_TYPE_STRING, .size = 128 };
	struct layout layout = { };
	u64 runtime = 0;
	int err;

	err = find_layout(target, &runtime, &layout) ?:
	      find_state(target, runtime, &layout, &name.chain);
	if (err)
		return err;

	if (layout.cframe)
		user_data_chain__load(&name.chain, layout.cframe);
	user_data_chain__load(&name.chain, layout.at[THREAD_FRAME]);
	user_data_chain__load(&name.chain, layout.at[FRAME_CODE]);
	user_data_chain__load(&name.chain, layout.at[CODE_QUALNAME]);
	user_data_chain__load(&name.chain, layout.at[ASCII_TEXT]);
	return user_data_plan__add_preset(plan, target, &name, expr);
}

const struct user_data_runtime user_data_runtime__python = {
	.name		= "python",
	.value		= "function",
	.add		= add,
};
