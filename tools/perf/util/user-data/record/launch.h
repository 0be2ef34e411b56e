/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_LAUNCH_H
#define __PERF_USER_DATA_RECORD_LAUNCH_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct user_data_error;
struct user_data_target;

/* The file that the kernel ends up executing for @command. */
int user_data_launch__find_program(const char *command, char *path, size_t size,
				   struct user_data_error *error);

/* Execute @path in a child, which is left stopped at the end of execve(). */
pid_t user_data_launch__spawn(const char *path, struct user_data_error *error);

/*
 * Trace @workload, which has not been let go yet. Once it has been, wait until
 * it or a descendant executes @path, and leave only that one traced and stopped.
 * With @by_name, @path is only how the name of the executable starts.
 */
int user_data_launch__seize(pid_t workload, struct user_data_error *error);
pid_t user_data_launch__await(pid_t workload, const char *path, bool by_name,
			      struct user_data_error *error);

/* Run a process that was stopped as above until it is linked, or to its next system call. */
int user_data_launch__link(struct user_data_target *target);
int user_data_launch__step(struct user_data_target *target);

/* Stop tracing a process. If @doomed, it dies instead of running on. */
void user_data_launch__release(pid_t pid, bool doomed);
/* Put an end to a child from user_data_launch__spawn(). */
void user_data_launch__kill(pid_t pid);

#endif /* __PERF_USER_DATA_RECORD_LAUNCH_H */
