/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_PIDS_H
#define __PERF_USER_DATA_PROGRAM_PIDS_H

#include <stdbool.h>
#include <sys/types.h>

/* A set of processes, in the order in which they were added. */
struct user_data_pids {
	unsigned int	nr;
	pid_t		*pids;
};

bool user_data_pids__has(const struct user_data_pids *set, pid_t pid);
int user_data_pids__add(struct user_data_pids *set, pid_t pid);
void user_data_pids__remove(struct user_data_pids *set, pid_t pid);
void user_data_pids__exit(struct user_data_pids *set);

/* @list is as for -p or -t; a thread stands for its process. */
int user_data_pids__add_list(struct user_data_pids *set, const char *list);
/* Without perf itself. */
int user_data_pids__add_descendants(struct user_data_pids *set);
/* These two start @set afresh. Either way, it needs __exit(). */
int user_data_pids__read_all(struct user_data_pids *set);
int user_data_pids__read_threads(struct user_data_pids *set, pid_t pid);
char *user_data_pids__to_list(const struct user_data_pids *set);

int user_data_pid__open(pid_t pid, const char *file);
void user_data_pid__name(pid_t pid, char *name, size_t size);
/* Not a kernel thread or a zombie. Anybody may ask this. */
bool user_data_pid__has_program(pid_t pid);
/* What it takes to read another process's memory on this system. */
const char *user_data_pid__ptrace_hint(void);

bool user_data__same_file(const char *a, const char *b);

#endif /* __PERF_USER_DATA_PROGRAM_PIDS_H */
