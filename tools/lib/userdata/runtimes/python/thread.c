// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file finds the way from a thread to its state in CPython.
 *
 * What the interpreter calls the current thread state is that of the holder of the GIL, or is
 * NULL in a thread without the GIL. Only what PyGILState_GetThisThreadState() reads is right in
 * every thread. That is a pthread key, or from 3.15 on a thread-local variable.
 */
#include "runtimes/python/python.h"
#include "runtimes/runtime.h"

#define FIRST_WITHOUT_KEY	15
/* glibc keeps thread-specific data in this many blocks of this many keys. */
#define KEY_BLOCKS		32
#define KEYS_PER_BLOCK		32

struct specific {
	u64	sequence, data;
};

/* The result of a search goes to @chain. @table is where struct pthread has its blocks. */
struct key_search {
	u32		table;
	struct chain	*chain;
};

/*
 * Does _PyRuntime have a Py_tss_t with @key? A host such as uWSGI also keeps the state under a
 * key of its own, but only at times.
 */
static bool is_pythons(const struct python *python, u32 key)
{
	u32 words[PYTHON_RUNTIME_HEAD / sizeof(u32)];

	if (program__read(python->program, python->runtime, words, sizeof(words)))
		return false;

	for (size_t i = 0; i + 1 < ARRAY_SIZE(words); i++) {
		if (words[i] == 1 && words[i + 1] == key)
			return true;
	}
	return false;
}

/* Lead the chain to the slot in which the thread of @state keeps the address of its state. */
static bool find_slot(const struct python *python, u64 state, void *arg)
{
	struct program *program = python->program;
	const struct key_search *search = arg;
	struct specific keys[KEYS_PER_BLOCK];
	u64 pthread, blocks[KEY_BLOCKS];

	if (program__read_word(program, state + python->at[THREAD_ID], &pthread) ||
	    program__read(program, pthread + search->table, blocks, sizeof(blocks)))
		return false;

	for (unsigned int i = 0; i < KEY_BLOCKS; i++) {
		if (!blocks[i] || program__read(program, blocks[i], keys, sizeof(keys)))
			continue;

		for (unsigned int key = 0; key < KEYS_PER_BLOCK; key++) {
			u64 slot = key * sizeof(*keys) + offsetof(struct specific, data);

			if (keys[key].data != state ||
			    !is_pythons(python, i * KEYS_PER_BLOCK + key))
				continue;

			/* The first block is inside struct pthread. */
			if (!i) {
				chain__add(search->chain, blocks[0] - pthread + slot);
			} else {
				chain__add(search->chain, search->table + i * sizeof(*blocks));
				chain__load(search->chain, slot);
			}
			return true;
		}
	}
	return false;
}

/* The number of the key depends on who took keys earlier, so search the slots of a thread. */
static int find_key(const struct python *python, struct chain *chain)
{
	struct program *program = python->program;
	struct key_search search = { .chain = chain };
	u32 size = 0;
	int err;

	err = program__thread_db(program, "pthread_specific", &search.table) ?:
	      program__thread_db(program, "sizeof_pthread", &size);
	if (err)
		return err;

	/* The thread pointer is at the start of struct pthread, or at its end. */
	chain->path.base = PERF_USER_DATA_BASE_TLS;
	if (program->machine == EM_AARCH64)
		chain__add(chain, -(u64)size);
	else if (program->machine != EM_X86_64)
		return program__refuse(program, "Python on machine %u is not a known version",
				       program->machine);

	return python__any_thread(python, find_slot, &search) ? 0 :
	       program__not_started(program, "a Python interpreter");
}

/*
 * In 3.11 the key stays with a thread's first state when the thread enters a subinterpreter.
 * So the key is used only while there has been one interpreter. After that, we can tell only
 * the state of the thread that holds the GIL.
 */
static int allow_for_subinterpreters(const struct python *python, struct chain *chain)
{
	const struct guard unbound = { .is_range = true, .state = USERDATA_UNBOUND };
	struct path count = { .base = PERF_USER_DATA_BASE_ABS }, holder = count;
	struct check *check = &chain->checks[chain->nr_checks++];
	u64 made;
	int err;

	path__add(&count, python->runtime + python->at[RUNTIME_NEXT_ID]);
	path__add(&holder, python->runtime + python->at[RUNTIME_CURRENT]);
	err = program__read_word(python->program, count.offsets[0], &made);
	if (err || made <= 1) {
		*check = (struct check) { .path = count, .size = WORD, .guard = unbound };
		check->guard.span = 1;
		program__watch(python->program, count.offsets[0], WORD, made);
		return err;
	}

	/* Without this, a thread would seem to have no frames while nobody holds the GIL. */
	*check = (struct check) {
		.path	= holder,
		.size	= WORD,
		.guard	= { .value = 1, .at_least = true, .state = USERDATA_UNBOUND },
	};

	/* The holder's state must have the same thread id as the state under the key. */
	check = &chain->checks[chain->nr_checks++];
	*check = (struct check) { .path = chain->path, .size = WORD, .guard = unbound };
	check->has_minus = true;
	check->minus = holder;
	path__load(&check->path, python->at[THREAD_ID]);
	path__load(&check->minus, python->at[THREAD_ID]);
	chain->path = holder;
	return 0;
}

int python__find_state(const struct python *python, struct chain *chain)
{
	struct elf_symbol symbol;
	int err;

	if (python->minor < FIRST_WITHOUT_KEY)
		return find_key(python, chain) ?:
		       python->at[RUNTIME_CURRENT] ? allow_for_subinterpreters(python, chain) : 0;

	err = program__find(python->program, "_Py_tss_gilstate", &symbol);
	if (err != USERDATA_ERR_ABSENT)
		return err ?: chain__to_symbol(chain, python->program, &symbol);

	if (!python->is_known && !find_key(python, chain))
		return 0;

	return program__refuse(python->program,
			       "this Python 3.%u is stripped of _Py_tss_gilstate; install its debug symbols",
			       python->minor);
}
