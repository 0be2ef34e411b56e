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
int user_data_pids__add_all(struct user_data_pids *set);
int user_data_pids__add_descendants(struct user_data_pids *set);
void user_data_pids__keep_running(struct user_data_pids *set, const char *exe);
char *user_data_pids__to_list(const struct user_data_pids *set);

int user_data_pid__open(pid_t pid, const char *file);
/* What it takes to read another process's memory on this system. */
const char *user_data_pid__ptrace_hint(void);

bool user_data_pid__runs(pid_t pid, const char *exe);
bool user_data_pid__runs_named(pid_t pid, const char *prefix);

bool user_data__same_file(const char *a, const char *b);
/* Does the last part of @path start with @prefix? */
bool user_data__is_named(const char *path, const char *prefix);

#endif /* __PERF_USER_DATA_PROGRAM_PIDS_H */
