// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file answers the library's questions about a running process from /proc. */
#include <inttypes.h>
#include <unistd.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "resolve/pids.h"
#include "resolve/process.h"

/* Find the file of @mapping, even if it is in a container or has been replaced. */
static ssize_t find_file(pid_t pid, const struct mapping *mapping, char *path, size_t size)
{
	struct stat st;

	if (!mapping)
		return scnprintf(path, size, "/proc/%d/exe", pid);
	if (!mapping->end)
		return scnprintf(path, size, "/proc/%d/root%s", pid, mapping->name);

	if (!stat(mapping->name, &st) && st.st_ino == mapping->ino &&
	    st.st_dev == makedev(mapping->maj, mapping->min))
		return scnprintf(path, size, "%s", mapping->name);

	scnprintf(path, size, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
		  mapping->end);
	if (!stat(path, &st))
		return strlen(path);

	/* map_files takes a capability. Some file systems give stat() another device. */
	scnprintf(path, size, "/proc/%d/root%s", pid, mapping->name);
	return !stat(path, &st) && st.st_ino == mapping->ino ? (ssize_t)strlen(path) : -ENOENT;
}

ssize_t process__read_proc(const struct process_request *request, void *buf, size_t size)
{
	char link[64];
	ssize_t got;

	switch (request->part) {
	case PROCESS_MEMORY:
		if (request->mem < 0)
			return request->mem;
		got = pread(request->mem, buf, size, request->addr);
		return got < 0 ? -EIO : got;
	case PROCESS_AUXV:
		return pid__read(request->pid, "auxv", buf, size);
	case PROCESS_MAPS:
		return pid__read(request->pid, "maps", buf, size);
	case PROCESS_EXE:
		find_file(request->pid, NULL, link, sizeof(link));
		got = readlink(link, buf, size);
		return got < 0 ? -errno : got;
	case PROCESS_FILE:
	default:
		return find_file(request->pid, request->mapping, buf, size);
	}
}
