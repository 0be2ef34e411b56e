// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Reading what /proc says of processes, and keeping sets of them. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/stat.h>

#include "decode/util.h"
#include "resolve/pids.h"

bool same_file(const char *a, const char *b)
{
	struct stat sa, sb;

	return !stat(a, &sa) && !stat(b, &sb) && sa.st_dev == sb.st_dev && sa.st_ino == sb.st_ino;
}

int pid__open(pid_t pid, const char *file)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, file);
	return open(path, O_RDONLY | O_CLOEXEC);
}

ssize_t pid__read(pid_t pid, const char *file, void *buf, size_t size)
{
	int fd = pid__open(pid, file);
	ssize_t len = 0, got = 1;

	if (fd < 0)
		return -errno;

	while ((size_t)len < size && (got = read(fd, buf + len, size - len)) > 0)
		len += got;
	if (got < 0)
		len = -errno;

	close(fd);
	return len;
}

/* Returns the pid that follows @label in the first lines of /proc/@pid/status, or 0. */
static pid_t status_pid(pid_t pid, const char *label)
{
	char status[1024] = "";
	const char *line;

	pid__read(pid, "status", status, sizeof(status) - 1);
	line = strstr(status, label);
	return line ? atoi(line + strlen(label)) : 0;
}

const char *pid__ptrace_hint(void)
{
	FILE *file = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
	int scope = file ? fgetc(file) - '0' : 0;

	if (file)
		fclose(file);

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

void pid__name(pid_t pid, char *name, size_t size)
{
	memset(name, 0, size);
	pid__read(pid, "comm", name, size - 1);
	name[strcspn(name, "\n")] = '\0';
}

bool pid__has_program(pid_t pid)
{
	return pid__read(pid, "cmdline", &(char){ 0 }, 1) == 1;
}

pid_t pid__process(pid_t tid)
{
	return status_pid(tid, "\nTgid:") ?: tid;
}

static bool contains(const struct pids *set, pid_t pid)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		if (set->pids[i] == pid)
			return true;
	}
	return false;
}

static int append(struct pids *set, pid_t pid)
{
	pid_t *pids = realloc(set->pids, (set->nr + 1) * sizeof(*pids));

	if (!pids)
		return -ENOMEM;

	set->pids = pids;
	pids[set->nr++] = pid;
	return 0;
}

int pids__add(struct pids *set, pid_t pid)
{
	return contains(set, pid) ? 0 : append(set, pid);
}

void pids__exit(struct pids *set)
{
	zfree(&set->pids);
	set->nr = 0;
}

static int read_directory(struct pids *set, const char *path)
{
	DIR *dir = opendir(path);
	struct dirent *entry;
	int err = 0;

	*set = (struct pids) { };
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

int pids__read_all(struct pids *set)
{
	return read_directory(set, "/proc");
}

int pids__read_threads(struct pids *set, pid_t pid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return read_directory(set, path);
}

int pids__add_descendants(struct pids *set)
{
	struct pids all;
	int err = pids__read_all(&all);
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
				err = pids__add(set, all.pids[i]);
		}
	}

	free(parents);
	pids__exit(&all);
	return err;
}
