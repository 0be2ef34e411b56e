// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mthp.h"
#include "util.h"

#define MTHP_DIR	"/sys/kernel/mm/transparent_hugepage/hugepages-64kB/"

static const char * const paths[] = { MTHP_DIR "enabled", MTHP_DIR "shmem_enabled" };
static const char * const advised[] = { "madvise", "advise" };

bool mthp_enable(struct mthp_settings *old)
{
	*old = (struct mthp_settings){ };
	if (access(paths[0], W_OK) || access(paths[1], W_OK))
		return false;

	for (int i = 0; i < ARRAY_SIZE(paths); i++) {
		FILE *file = fopen(paths[i], "r");

		check(file);
		while (fscanf(file, " [%31[^]]", old->choice[i]) != 1)
			check(fscanf(file, "%*s") != EOF);
		fclose(file);
		write_text(paths[i], advised[i]);
	}

	return true;
}

void mthp_restore(const struct mthp_settings *old)
{
	for (int i = 0; i < ARRAY_SIZE(paths) && old->choice[i][0]; i++)
		write_text(paths[i], old->choice[i]);
}

long mthp_count(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), MTHP_DIR "stats/%s", name);
	return read_number(path);
}

char *mthp_map(char *mem, int flags)
{
	if (!mem) {
		mem = map_pages(2 * MTHP_SIZE / getpagesize());
		mem += -(unsigned long)mem % MTHP_SIZE;
	}

	check(mmap(mem, MTHP_SIZE, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS | MAP_FIXED,
		   -1, 0) == mem);
	/* Without huge pages in the kernel, this is ordinary memory. */
	madvise(mem, MTHP_SIZE, MADV_HUGEPAGE);

	return mem;
}

void mthp_sample_writer(struct perf_event_attr *attr, void (*change)(char *mem), char *mem,
			void (*use)(const struct sample *s))
{
	long faults = mthp_count("anon_fault_alloc");
	struct ring ring;
	struct sample s;

	attr->sample_period = 200000;
	attr->exclude_user = 1;
	ring_open(&ring, attr, 0, -1);

	for (int samples = 0; samples < 10000;) {
		change(mem);

		for (; ring_next(&ring, &s); samples++) {
			if (use)
				use(&s);
		}
	}

	check(mthp_count("anon_fault_alloc") > faults);
}
