// SPDX-License-Identifier: GPL-2.0
/*
 * The way from a thread to its state in CPython.
 *
 * The interpreter's own notions of the current thread state name the holder of
 * the GIL, or nothing in a thread without it. What is behind
 * PyGILState_GetThisThreadState() is right in every thread: a pthread key, or
 * from 3.15 on a thread-local variable.
 */
#include <string.h>
#include <linux/kernel.h>

#include "user-data/format/item.h"
#include "user-data/program/find.h"
#include "user-data/runtimes/python/python.h"

#define fail user_data_target__fail
#define refuse user_data_target__refuse

#define FIRST_WITHOUT_KEY	15
/* glibc keeps thread-specific data in this many blocks of this many keys. */
#define KEY_BLOCKS		32
#define KEYS_PER_BLOCK		32

/* In _PyRuntime of 3.11: how many interpreters there have been, and who has the GIL. */
#define RUNTIME_NEXT_ID		56
#define RUNTIME_CURRENT		576
/* All versions have their Py_tss_t this early in it. */
#define RUNTIME_HEAD		4096

struct specific {
	u64	sequence;
	u64	data;
};

struct key_search {
	/* Where struct pthread has its blocks. */
	u32			table;
	struct user_data_chain	*chain;
};

/* A host such as uWSGI keeps the state under a key of its own too, but only at times. */
static bool is_pythons(const struct python *python, struct user_data_target *target, u32 key)
{
	u32 words[RUNTIME_HEAD / sizeof(u32)];

	if (user_data_target__read(target, python->runtime, words, sizeof(words)))
		return false;

	for (size_t i = 0; i + 1 < ARRAY_SIZE(words); i++) {
		if (words[i] == 1 && words[i + 1] == key)
			return true;
	}
	return false;
}

/* Lead the chain to the slot in which the thread of @state keeps that. */
static bool find_slot(const struct python *python, struct user_data_target *target, u64 state,
		      void *arg)
{
	const struct key_search *search = arg;
	struct specific keys[KEYS_PER_BLOCK];
	u64 pthread, blocks[KEY_BLOCKS];

	if (user_data_target__read_word(target, state + python->at[THREAD_ID], &pthread) ||
	    user_data_target__read(target, pthread + search->table, blocks, sizeof(blocks)))
		return false;

	for (unsigned int i = 0; i < KEY_BLOCKS; i++) {
		if (!blocks[i] || user_data_target__read(target, blocks[i], keys, sizeof(keys)))
			continue;

		for (unsigned int key = 0; key < KEYS_PER_BLOCK; key++) {
			u64 slot = key * sizeof(*keys) + offsetof(struct specific, data);

			if (keys[key].data != state ||
			    !is_pythons(python, target, i * KEYS_PER_BLOCK + key))
				continue;

			/* The first block is inside struct pthread. */
			if (!i) {
				user_data_chain__add(search->chain, blocks[0] - pthread + slot);
			} else {
				user_data_chain__add(search->chain,
						     search->table + i * sizeof(*blocks));
				user_data_chain__load(search->chain, slot);
			}
			return true;
		}
	}
	return false;
}

/* Which key it is depends on who took one before: see where a thread has its state. */
static int find_key(const struct python *python, struct user_data_target *target,
		    struct user_data_chain *chain)
{
	struct key_search search = { .chain = chain };
	u32 size = 0;
	int err;

	err = user_data_target__thread_db(target, "pthread_specific", &search.table) ?:
	      user_data_target__thread_db(target, "sizeof_pthread", &size);
	if (err)
		return err;

	/* The thread pointer is at the start of struct pthread, or at its end. */
	chain->path.base = PERF_USER_DATA_BASE_TLS;
	if (target->machine == EM_AARCH64)
		user_data_chain__add(chain, -(u64)size);
	else if (target->machine != EM_X86_64)
		return refuse(target, "Python on machine %u is not a known version",
			      target->machine);

	if (python__any_thread(python, target, find_slot, &search))
		return 0;

	return fail(target, USER_DATA_NOT_READY, "%s has not started a Python interpreter yet",
		    user_data_target__path(target));
}

/*
 * In 3.11 the key stays with a thread's first state when that enters a subinterpreter.
 * Once there has been one, only the holder of the GIL is known to be where it seems.
 */
static int allow_for_subinterpreters(const struct python *python, struct user_data_target *target,
				     struct user_data_chain *chain)
{
	struct user_data_check *check = &chain->checks[chain->nr_checks++];
	struct user_data_path own = chain->path;
	u64 made;
	int err = user_data_target__read_word(target, python->runtime + RUNTIME_NEXT_ID, &made);

	*check = (struct user_data_check) {
		.size	= sizeof(u64),
		.guard	= { .is_range = true, .state = USER_DATA_UNBOUND },
	};

	if (err || made <= 1) {
		check->path.base = PERF_USER_DATA_BASE_ABS;
		check->path.offsets[0] = python->runtime + RUNTIME_NEXT_ID;
		check->guard.span = 1;
		user_data_target__watch(target, check->path.offsets[0], sizeof(u64), made);
		return err;
	}

	chain->path = (struct user_data_path) {
		.base		= PERF_USER_DATA_BASE_ABS,
		.offsets	= { python->runtime + RUNTIME_CURRENT },
	};

	check->path = own;
	check->minus = chain->path;
	check->has_minus = true;
	user_data_path__load(&check->path, python->at[THREAD_ID]);
	user_data_path__load(&check->minus, python->at[THREAD_ID]);

	/* Or it would be [null], as if it had no frames, while nobody has the GIL. */
	chain->checks[chain->nr_checks++] = *check;
	check->path = chain->path;
	check->has_minus = false;
	check->guard = (struct user_data_guard) {
		.value		= 1,
		.at_least	= true,
		.state		= USER_DATA_UNBOUND,
	};
	return 0;
}

int python__find_state(const struct python *python, struct user_data_target *target,
		       struct user_data_chain *chain)
{
	struct user_data_symbol symbol;
	int err;

	if (python->minor == 11)
		return find_key(python, target, chain) ?:
		       allow_for_subinterpreters(python, target, chain);

	if (python->minor < FIRST_WITHOUT_KEY)
		return find_key(python, target, chain);

	err = user_data_target__find(target, "_Py_tss_gilstate", &symbol);
	if (err != USER_DATA_ABSENT)
		return err ?: user_data_chain__to_symbol(chain, target, &symbol);

	if (!python->is_known && !find_key(python, target, chain))
		return 0;

	return refuse(target, "this Python 3.%u is stripped of _Py_tss_gilstate; %s",
		      python->minor, "install its debug symbols");
}
