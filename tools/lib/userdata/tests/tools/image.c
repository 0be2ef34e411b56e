// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file saves the image of a process, and answers the library's questions from it. */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/stat.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <linux/bits.h>

#include "image.h"

#define MAX_THREADS	32768
/* In an entry of /proc/PID/pagemap, these bits say that a page is present or swapped out. */
#define PAGE_USED	GENMASK_ULL(63, 62)

/* Returns the name that an image has for the file of @mapping, or for NULL, the executable. */
static const char *file_name(const struct mapping *mapping)
{
	static char name[64];

	if (!mapping)
		return "file-exe";
	snprintf(name, sizeof(name), "file-%u-%u-%" PRIu64, mapping->maj, mapping->min,
		 mapping->ino);
	return name;
}

static int open_in(const char *dir, const char *name, int flags)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	fd = open(path, flags, 0600);
	if (fd < 0)
		err(1, "cannot open %s", path);
	return fd;
}

static int create(const char *dir, const char *name)
{
	return open_in(dir, name, O_WRONLY | O_CREAT | O_TRUNC);
}

static void append(int fd, const void *data, size_t size)
{
	if (write(fd, data, size) != (ssize_t)size)
		err(1, "cannot write the image");
}

static bool read_registers(struct thread *thread)
{
#if defined(__x86_64__)
	struct user_regs_struct r;
	bool is_32;

	if (ptrace(PTRACE_GETREGS, (pid_t)thread->tid, NULL, &r))
		return false;

	memcpy(thread->regs, (u64[24]) {
		r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rdi, r.rbp, r.rsp, r.rip, r.eflags, r.cs, r.ss,
		r.ds, r.es, r.fs, r.gs, r.r8, r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15,
	}, sizeof(u64[24]));

	/* This is the code segment of a 32-bit task. */
	is_32 = r.cs == 0x23;
	thread->tls = is_32 ? r.gs_base : r.fs_base;
	thread->mask = is_32 ? UINT32_MAX : UINT64_MAX;
	return true;
#elif defined(__aarch64__)
	struct iovec regs = { thread->regs, sizeof(struct user_regs_struct) };
	struct iovec tls = { &thread->tls, sizeof(thread->tls) };

	thread->mask = GENMASK_ULL(55, 0);
	return !ptrace(PTRACE_GETREGSET, (pid_t)thread->tid, NT_PRSTATUS, &regs) &&
	       !ptrace(PTRACE_GETREGSET, (pid_t)thread->tid, NT_ARM_TLS, &tls);
#else
	errx(1, "cannot read the registers of thread %" PRIu64 " on this machine", thread->tid);
#endif
}

/* Returns mm->start_code, which is the 26th field of /proc/PID/stat. */
static u64 read_start_code(const char *proc)
{
	int fd = open_in(proc, "stat", O_RDONLY);
	char text[2048] = "", *at;

	at = read(fd, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
	for (int field = 2; at && field < 26; field++)
		at = strchr(at + 1, ' ');
	close(fd);
	return at ? strtoull(at, NULL, 10) : 0;
}

/* Returns false if the thread has ended. The kernel lets it go on when this program exits. */
static bool stop_thread(pid_t tid)
{
	int status;

	if (ptrace(PTRACE_SEIZE, tid, NULL, NULL)) {
		if (errno != ESRCH)
			err(1, "cannot attach to thread %d", tid);
		return false;
	}
	return !ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) && waitpid(tid, &status, __WALL) == tid &&
	       WIFSTOPPED(status);
}

static void save_threads(const char *dir, const char *proc)
{
	DIR *tasks = fdopendir(open_in(proc, "task", O_RDONLY));
	u64 exe = read_start_code(proc);
	int out = create(dir, "threads");
	static pid_t stopped[MAX_THREADS];
	size_t nr = 0, before;

	/* A thread that is still running can start another, so repeat until none is new. */
	do {
		before = nr;
		rewinddir(tasks);
		for (struct dirent *entry; nr < MAX_THREADS && (entry = readdir(tasks));) {
			pid_t tid = atoi(entry->d_name);
			struct thread thread = { .tid = tid, .exe = exe };
			size_t i = 0;

			while (i < nr && stopped[i] != tid)
				i++;
			if (!tid || i < nr || !stop_thread(tid) || !read_registers(&thread))
				continue;

			stopped[nr++] = tid;
			append(out, &thread, sizeof(thread));
		}
	} while (nr > before);

	closedir(tasks);
	close(out);
}

static void save_answer(const char *dir, const char *name, struct process_request request,
			enum process_part part)
{
	static char text[16 << 20];
	int out = create(dir, name);
	ssize_t size;

	request.part = part;
	size = process__read_proc(&request, text, sizeof(text));
	if (size < 0)
		errx(1, "cannot read /proc/%d/%s: %s", request.pid, name, strerror(-size));
	append(out, text, size);
	close(out);
}

static void save_file(const char *dir, struct process_request request,
		      const struct mapping *mapping)
{
	char path[PATH_MAX] = "";
	ssize_t done;
	int in, out;

	request.part = PROCESS_FILE;
	request.mapping = mapping;
	in = process__read_proc(&request, path, sizeof(path) - 1) > 0 ? open(path, O_RDONLY) : -1;
	if (in < 0)
		return;

	out = create(dir, file_name(mapping));
	while ((done = sendfile(out, in, NULL, INT_MAX)) > 0)
		;
	if (done < 0)
		warn("cannot copy %s", path);
	close(in);
	close(out);
}

/* Reading the memory of a device could have an effect on the device. */
static bool is_device(const char *name)
{
	return strstarts(name, "/dev/") && !strstarts(name, "/dev/zero") &&
	       !strstarts(name, "/dev/shm/");
}

/* Append the pages of @mapping to @out. Runtimes reserve gigabytes that they never touch. */
static void save_pages(int out, int mem, int pagemap, const struct mapping *mapping)
{
	static u8 page[1 << 16];
	ssize_t size = getpagesize();
	u64 entries[512], hole = 0;

	for (u64 addr = mapping->start, i = 0; addr < mapping->end; addr += size, i++) {
		u64 *entry = &entries[i % ARRAY_SIZE(entries)];

		if (entry == entries &&
		    pread(pagemap, entries, sizeof(entries), addr / size * sizeof(*entry)) <= 0)
			memset(entries, 0, sizeof(entries));

		if ((!mapping->ino && !(*entry & PAGE_USED)) ||
		    pread(mem, page, size, addr) != size) {
			hole += size;
			continue;
		}

		if (hole)
			lseek(out, hole, SEEK_CUR);
		append(out, page, size);
		hole = 0;
	}

	if (ftruncate(out, lseek(out, hole, SEEK_CUR)))
		err(1, "cannot write the image");
}

/* A &struct mapping lacks this, so take it from the next line of @text, which is the maps. */
static bool is_readable(const struct mapping *mapping, FILE *text)
{
	char readable = '-';

	return fscanf(text, "%*s %c%*[^\n]", &readable) == 1 && readable == 'r' &&
	       !is_device(mapping->name);
}

void image__save(const char *dir, pid_t pid)
{
	struct process_request request = { .pid = pid };
	int pagemap, regions, memory;
	struct program program;
	struct mappings maps;
	char proc[32], magic[SELFMAG];
	FILE *text;

	/* The image has all the secrets of the process. */
	if (mkdir(dir, 0700))
		err(1, "cannot create %s", dir);

	snprintf(proc, sizeof(proc), "/proc/%d", pid);
	save_threads(dir, proc);
	save_answer(dir, "exe", request, PROCESS_EXE);
	save_answer(dir, "auxv", request, PROCESS_AUXV);
	save_answer(dir, "maps", request, PROCESS_MAPS);
	save_file(dir, request, NULL);

	program__init(&program, NULL);
	program__attach(&program, pid);
	if (program__mappings(&program, &maps) || program.mem < 0)
		errx(1, "cannot read the memory of process %d", pid);

	text = fdopen(open_in(dir, "maps", O_RDONLY), "r");
	pagemap = open_in(proc, "pagemap", O_RDONLY);
	regions = create(dir, "regions");
	memory = create(dir, "memory");
	for (const struct mapping *mapping = maps.all; mapping < maps.all + maps.nr; mapping++) {
		struct region region = { mapping->start, mapping->end, lseek(memory, 0, SEEK_CUR) };

		if (!is_readable(mapping, text))
			continue;

		append(regions, &region, sizeof(region));
		save_pages(memory, program.mem, pagemap, mapping);
		if (mapping->ino && program__peek(&program, region.start, magic, SELFMAG) > 0 &&
		    !memcmp(magic, ELFMAG, SELFMAG))
			save_file(dir, request, mapping);
	}

	fclose(text);
	mappings__exit(&maps);
	program__exit(&program);
}

/* Map the file @name of the image, and set *@nr to its size in units of @unit. */
static const void *map_file(const char *dir, const char *name, size_t unit, size_t *nr)
{
	int fd = open_in(dir, name, O_RDONLY);
	size_t size = lseek(fd, 0, SEEK_END);
	void *data = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

	if (data == MAP_FAILED)
		err(1, "cannot read %s/%s", dir, name);
	close(fd);
	*nr = size / unit;
	return data;
}

void image__open(struct image *image, const char *dir)
{
	const struct region *last;
	size_t size;

	image->dir = dir;
	image->threads = map_file(dir, "threads", sizeof(struct thread), &image->nr_threads);
	image->regions = map_file(dir, "regions", sizeof(struct region), &image->nr_regions);
	image->memory = map_file(dir, "memory", 1, &size);

	last = image->nr_regions ? &image->regions[image->nr_regions - 1] : NULL;
	if (!image->nr_threads || !last || last->offset + last->end - last->start != size)
		errx(1, "the image in %s is not complete", dir);
}

size_t image__read(const struct image *image, u64 addr, void *buf, size_t size)
{
	size_t done = 0;

	for (size_t i = 0; done < size && i < image->nr_regions; i++) {
		const struct region *region = &image->regions[i];
		size_t part = min_t(u64, size - done, region->end - addr);

		if (addr < region->start || addr >= region->end)
			continue;

		memcpy(buf + done, image->memory + region->offset + addr - region->start, part);
		done += part;
		addr += part;
	}
	return done;
}

ssize_t image__answer(const struct process_request *request, void *buf, size_t size)
{
	static const char * const names[] = {
		[PROCESS_AUXV] = "auxv", [PROCESS_MAPS] = "maps", [PROCESS_EXE] = "exe",
	};
	const struct image *image = request->arg;
	ssize_t got;
	int fd;

	if (request->part == PROCESS_MEMORY)
		return (ssize_t)image__read(image, request->addr, buf, size) ?: -EIO;
	if (request->part == PROCESS_FILE)
		return scnprintf(buf, size, "%s/%s", image->dir, file_name(request->mapping));

	fd = open_in(image->dir, names[request->part], O_RDONLY);
	got = read(fd, buf, size);
	close(fd);
	return got;
}
