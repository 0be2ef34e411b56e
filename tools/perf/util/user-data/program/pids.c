// SPDX-License-Identifier: GPL-2.0
/* What /proc says of the processes that user data is read from. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <api/fs/fs.h>
#include <linux/zalloc.h>

#include "util/strbuf.h"
#include "user-data/program/pids.h"

bool user_data__same_file(const char *a, const char *b)
{
	struct stat sa, sb;

	return !stat(a, &sa) && !stat(b, &sb) && sa.st_dev == sb.st_dev && sa.st_ino == sb.st_ino;
}

int user_data_pid__open(pid_t pid, const char *file)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, file);
	return open(path, O_RDONLY | O_CLOEXEC);
}

static char *read_file(pid_t pid, const char *file)
{
	char path[64], *text;
	size_t size;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, file);
	return filename__read_str(path, &text, &size) ? NULL : text;
}

/* A pid from /proc/PID/status, or 0. */
static pid_t status_pid(pid_t pid, const char *label)
{
	char *status = read_file(pid, "status");
	const char *line = status ? strstr(status, label) : NULL;

	pid = line ? atoi(line + strlen(label)) : 0;
	free(status);
	return pid;
}

const char *user_data_pid__ptrace_hint(void)
{
	int scope = 0;

	sysctl__read_int("kernel/yama/ptrace_scope", &scope);
	switch (scope) {
	case 0:
		return "that takes CAP_SYS_PTRACE, unless it is your own and dumpable";
	case 1:
		return "Yama (kernel.yama.ptrace_scope = 1) wants CAP_SYS_PTRACE or a child";
	case 2:
		return "Yama (kernel.yama.ptrace_scope = 2) wants CAP_SYS_PTRACE";
	default:
		return "Yama (kernel.yama.ptrace_scope = 3) forbids that, even with CAP_SYS_PTRACE";
	}
}

void user_data_pid__name(pid_t pid, char *name, size_t size)
{
	char *comm = read_file(pid, "comm");

	snprintf(name, size, "%.*s", comm ? (int)strcspn(comm, "\n") : 0, comm ?: "");
	free(comm);
}

bool user_data_pid__has_program(pid_t pid)
{
	int fd = user_data_pid__open(pid, "cmdline");
	bool has = fd >= 0 && read(fd, &(char){ 0 }, 1) == 1;

	if (fd >= 0)
		close(fd);
	return has;
}

bool user_data_pids__has(const struct user_data_pids *set, pid_t pid)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		if (set->pids[i] == pid)
			return true;
	}
	return false;
}

static int append(struct user_data_pids *set, pid_t pid)
{
	pid_t *pids = realloc(set->pids, (set->nr + 1) * sizeof(*pids));

	if (!pids)
		return -ENOMEM;

	set->pids = pids;
	pids[set->nr++] = pid;
	return 0;
}

int user_data_pids__add(struct user_data_pids *set, pid_t pid)
{
	return user_data_pids__has(set, pid) ? 0 : append(set, pid);
}

void user_data_pids__remove(struct user_data_pids *set, pid_t pid)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < set->nr; i++) {
		if (set->pids[i] != pid)
			set->pids[kept++] = set->pids[i];
	}
	set->nr = kept;
}

void user_data_pids__exit(struct user_data_pids *set)
{
	zfree(&set->pids);
	set->nr = 0;
}

int user_data_pids__add_list(struct user_data_pids *set, const char *list)
{
	int err = 0;

	while (*list && !err) {
		pid_t pid = atoi(list);

		if (pid > 0)
			err = user_data_pids__add(set, status_pid(pid, "\nTgid:") ?: pid);

		list += strcspn(list, ",");
		list += strspn(list, ",");
	}
	return err;
}

static int read_directory(struct user_data_pids *set, const char *path)
{
	DIR *dir = opendir(path);
	struct dirent *entry;
	int err = 0;

	*set = (struct user_data_pids) { };
	if (!dir)
		return -errno;

	while (!err && (entry = readdir(dir))) {
		pid_t pid = atoi(entry->d_name);

		if (pid > 0)
			err = append(set, pid);
	}

	closedir(dir);
	return err;
}

int user_data_pids__read_all(struct user_data_pids *set)
{
	return read_directory(set, "/proc");
}

int user_data_pids__read_threads(struct user_data_pids *set, pid_t pid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return read_directory(set, path);
}

int user_data_pids__add_descendants(struct user_data_pids *set)
{
	struct user_data_pids all;
	int err = user_data_pids__read_all(&all);
	pid_t *parents = calloc(all.nr + 1, sizeof(*parents));
	pid_t self = getpid();

	if (!parents)
		err = -ENOMEM;

	for (unsigned int i = 0; !err && i < all.nr; i++)
		parents[i] = status_pid(all.pids[i], "\nPPid:");

	/* The set grows as it is walked, one generation after another. */
	for (unsigned int next = 0; !err && next < set->nr; next++) {
		for (unsigned int i = 0; !err && i < all.nr; i++) {
			if (parents[i] == set->pids[next] && all.pids[i] != self)
				err = user_data_pids__add(set, all.pids[i]);
		}
	}

	free(parents);
	user_data_pids__exit(&all);
	return err;
}

char *user_data_pids__to_list(const struct user_data_pids *set)
{
	struct strbuf list = STRBUF_INIT;

	for (unsigned int i = 0; i < set->nr; i++) {
		if (strbuf_addf(&list, "%s%d", i ? "," : "", set->pids[i])) {
			strbuf_release(&list);
			return NULL;
		}
	}
	return strbuf_detach(&list, NULL);
}
