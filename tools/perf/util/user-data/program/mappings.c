// SPDX-License-Identifier: GPL-2.0
/* What a process has mapped now, be it code or data. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <api/io.h>

#include "util/synthetic-events.h"
#include "user-data/program/mappings.h"
#include "user-data/program/pids.h"

static int add_mapping(struct user_data_mappings *mappings, const struct user_data_mapping *new)
{
	struct user_data_mapping *all = realloc(mappings->all, (mappings->nr + 1) * sizeof(*all));

	if (!all)
		return -ENOMEM;

	mappings->all = all;
	all[mappings->nr] = *new;
	all[mappings->nr].name = strdup(new->name);
	return all[mappings->nr++].name ? 0 : -ENOMEM;
}

int user_data_mappings__read(struct user_data_mappings *mappings, pid_t pid)
{
	int err = 0, fd = user_data_pid__open(pid, "maps");
	char buf[BUFSIZ], name[PATH_MAX];
	struct io io;

	*mappings = (struct user_data_mappings) { };
	if (fd < 0)
		return -errno;

	io__init(&io, fd, buf, sizeof(buf));
	while (!err && !io.eof) {
		__u64 start, end, offset, inode;
		u32 prot, flags, maj, min;

		if (read_proc_maps_line(&io, &start, &end, &prot, &flags, &offset, &maj, &min,
					&inode, sizeof(name), name))
			err = add_mapping(mappings, &(struct user_data_mapping) {
				start, end, maj, min, inode, prot & PROT_EXEC, name });
	}

	close(fd);
	return err;
}

static int compare(const void *key, const void *entry)
{
	const struct user_data_mapping *mapping = entry;
	u64 addr = *(const u64 *)key;

	return addr < mapping->start ? -1 : addr >= mapping->end;
}

const struct user_data_mapping *user_data_mappings__find(const struct user_data_mappings *mappings,
							 u64 addr)
{
	return mappings->nr ? bsearch(&addr, mappings->all, mappings->nr, sizeof(*mappings->all),
				      compare) : NULL;
}

void user_data_mappings__exit(struct user_data_mappings *mappings)
{
	while (mappings->nr)
		free(mappings->all[--mappings->nr].name);
	free(mappings->all);
}
