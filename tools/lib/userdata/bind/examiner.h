/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_EXAMINER_H
#define __USERDATA_BIND_EXAMINER_H

#include <pthread.h>

#include "bind/request.h"
#include "bind/rings.h"

#define MAX_EXAMINERS	3

/**
 * struct examiner - a thread that searches one large executable; it starts as zeros
 * @requests: what it looks for, or %NULL while there is no thread
 * @mask: which of those
 * @files: has the executable, and is the thread's own
 * @program: the executable
 * @rings: is woken at the end
 * @thread: the thread
 * @done: it has ended, or is about to
 */
struct examiner {
	const struct requests	*requests;
	u64			mask;
	struct elf_files	files;
	struct program		program;
	struct rings		*rings;
	pthread_t		thread;
	bool			done;
};

/*
 * See to it that one of @all searches the executable @module for the @requests in @mask, if that
 * would take long. Returns whether the caller should wait until one of @all has finished.
 */
bool examiners__take(struct examiner all[MAX_EXAMINERS], const struct module *module,
		     const struct requests *requests, u64 mask, struct rings *rings);

static inline bool examiner__is_done(const struct examiner *examiner)
{
	return __atomic_load_n(&examiner->done, __ATOMIC_ACQUIRE);
}

/* Wait for the thread, and add what it has learnt to @files. Returns the executable. */
const struct module *examiner__finish(struct examiner *examiner, struct elf_files *files);
void examiner__exit(struct examiner *examiner);

#endif /* __USERDATA_BIND_EXAMINER_H */
