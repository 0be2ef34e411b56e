/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * An image is a saved copy of a stopped process. It is a directory with these files:
 *
 *	exe, auxv, maps	 what /proc/PID had under those names
 *	threads		 a &struct thread for each thread
 *	regions		 a &struct region for each mapping that the process could read
 *	memory		 the bytes of those regions, with holes for untouched pages
 *	file-*		 a copy of the executable, and of each other ELF file that is mapped
 *
 * Separate debug files are not copied, and are looked for on the machine that reads the image.
 * The structures are in the byte order of the machine, and can change with any version.
 */
#ifndef __USERDATA_TESTS_IMAGE_H
#define __USERDATA_TESTS_IMAGE_H

#include "resolve/plan.h"
#include "resolve/program.h"

/**
 * struct thread - what the kernel would start from in a sample of one thread
 * @tid: its id
 * @mask: the bits that an address has; a 32-bit task has fewer, and arm64 ignores a tag
 * @tls: its thread pointer
 * @exe: where the code of its executable starts
 * @regs: its registers, in the order of asm/perf_regs.h
 */
struct thread {
	u64	tid, mask, tls, exe;
	u64	regs[64];
};

/* The addresses from @start to @end are at @offset in the file "memory". */
struct region {
	u64	start, end, offset;
};

struct image {
	const char		*dir;
	size_t			nr_threads, nr_regions;
	const struct thread	*threads;
	const struct region	*regions;
	const u8		*memory;
};

/* These two print a message and exit if they fail. */
void image__save(const char *dir, pid_t pid);
void image__open(struct image *image, const char *dir);

/* Returns how many of the @size bytes at @addr it has copied to @buf. */
size_t image__read(const struct image *image, u64 addr, void *buf, size_t size);
/* This is a process_read_fn whose argument is an image. */
ssize_t image__answer(const struct process_request *request, void *buf, size_t size);

/* The id of the binding in the model's samples and records. */
#define IMAGE_ID	1

/*
 * Write the items that the kernel would give @thread for @plan, and teach @reader their keys.
 * Returns their size.
 */
size_t image__sample(const struct image *image, const struct thread *thread,
		     const struct plan *plan, struct userdata_reader *reader, u8 *items);

#endif /* __USERDATA_TESTS_IMAGE_H */
