/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_PIDS_H
#define __USERDATA_RESOLVE_PIDS_H

#include <stdbool.h>
#include <sys/types.h>

/* A set of processes, in the order in which they were added. */
struct pids {
	unsigned int	nr;
	pid_t		*pids;
};

/* Those of these functions that can fail return a negative errno. */
int pids__add(struct pids *set, pid_t pid);
/* Add the descendants of all processes in @set, except the calling process. */
int pids__add_descendants(struct pids *set);
/* These two start @set afresh. It needs pids__exit() even after a failure. */
int pids__read_all(struct pids *set);
int pids__read_threads(struct pids *set, pid_t pid);
void pids__exit(struct pids *set);

int pid__open(pid_t pid, const char *file);
/* Read up to @size bytes of /proc/@pid/@file. Returns how many, or a negative errno. */
ssize_t pid__read(pid_t pid, const char *file, void *buf, size_t size);
void pid__name(pid_t pid, char *name, size_t size);
/* Returns the process of the thread @tid, or @tid if that cannot be told. */
pid_t pid__process(pid_t tid);
/* Is @pid neither a kernel thread nor a zombie? Any user may ask this. */
bool pid__has_program(pid_t pid);
/* Returns the words for what it takes to read another process's memory on this system. */
const char *pid__ptrace_hint(void);

bool same_file(const char *a, const char *b);

#endif /* __USERDATA_RESOLVE_PIDS_H */
