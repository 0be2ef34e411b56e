// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This test has the things that come and go in a long session: processes, files and layouts. */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <bpf/hashmap.h>

#include "lib/tap.h"
#include "decode/schema.h"
#include "resolve/program.h"

static int input[2], output[2];

static int execute_cat(void *arg __maybe_unused)
{
	char byte;

	if (read(input[0], &byte, 1) == 1 && dup2(input[0], 0) == 0 && dup2(output[1], 1) == 1)
		execl("/bin/cat", "cat", NULL);
	return 1;
}

/* As after vfork(), the address space that has been opened lives on in the parent. */
static void test_exec(struct elf_files *files)
{
	static char stack[256 * 1024] __aligned(16);
	struct program program;
	pid_t child;
	char byte;

	if (pipe(input) || pipe(output))
		err(1, "pipe");
	child = clone(execute_cat, stack + sizeof(stack), CLONE_VM | SIGCHLD, NULL);

	program__init(&program, files);
	tap__check(!program__open_process(&program, child) && !program__has_gone(&program),
		   "a process that runs on has not gone");
	if (write(input[1], "ab", 2) != 2 || read(output[0], &byte, 1) != 1)
		err(1, "cat");
	tap__check(program__has_gone(&program), "it has gone after an exec");

	program__exit(&program);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

static bool is_never_busy(u64 mount __maybe_unused, void *arg __maybe_unused)
{
	return false;
}

static struct elf_file *get_dated(struct elf_files *files, const char *path, time_t time)
{
	const struct timespec times[2] = { { .tv_sec = time }, { .tv_sec = time } };

	utimensat(AT_FDCWD, path, times, 0);
	return elf_files__get(files, path, &(struct inode_id) { });
}

static int copy_true(char *path)
{
	int from = open("/bin/true", O_RDONLY), to = mkstemp(path);

	if (sendfile(to, from, NULL, 1 << 30) <= 0)
		err(1, "%s", path);
	close(from);
	return to;
}

static void test_files(struct elf_files *files)
{
	char first[] = "/tmp/userdata.XXXXXX", second[] = "/tmp/userdata.XXXXXX";
	int fd = copy_true(first);
	size_t most = 0, found = 0;
	struct elf_file *file;

	close(copy_true(second));
	file = get_dated(files, first, 1);
	tap__check(file && file == get_dated(files, second, 1), "a copy is the same file");
	tap__check(file != get_dated(files, second, 2), "one of another time is not");

	for (off_t at = (2 << 20) - 8; at < (2 << 20) + 2; at++) {
		found += pwrite(fd, "-needle", 7, at) == 7 &&
			 elf_file__search(file, 0, 4 << 20, "needle", NULL, NULL) &&
			 !elf_file__search(file, 0, at + 6, "needle", NULL, NULL);
	}
	tap__check(found == 10, "a search finds a text that spans two of its steps");

	for (files->now = 10; files->now < 5000; files->now++) {
		get_dated(files, second, files->now);
		elf_files__expire(files, files->now - 10, is_never_busy, NULL);
		most = max(most, hashmap__size(files->all));
	}
	tap__check(most < 1100 && !files->nr_idle, "old files are closed and forgotten");

	close(fd);
	unlink(first);
	unlink(second);
}

static struct layout *add_layout(struct userdata_schema *schema, const char *program)
{
	struct layout *layout = layout__new(schema, 0, program);

	return schema__add_new_layout(schema, layout) ? NULL : layout;
}

static void test_layouts(void)
{
	struct userdata_schema *schema = schema__new(), *loaded = NULL;
	struct layout *kept = add_layout(schema, "kept"), *last = add_layout(schema, "first");
	struct userdata_error error;
	bool stale = false;
	ssize_t size;
	void *data;

	for (int i = 0; i < 20000; i++) {
		u32 old = last->id;

		last->is_unused = true;
		schema__drop_unused(schema);
		last = add_layout(schema, "next");
		stale |= !!schema__layout(schema, old);
	}
	tap__check(schema->last_slot == 2, "a new layout takes the slot of a dropped one");
	tap__check(!stale, "the id of the dropped one does not lead to it");

	size = userdata_schema__store(schema, 0, INT32_MAX, &data, &error);
	tap__check(size > 0 && !userdata_schema__load(&loaded, &(struct perf_event_attr) { }, data,
						      size, &error) &&
		   schema__layout(loaded, kept->id) && schema__layout(loaded, last->id),
		   "both ids are stored");

	free(data);
	userdata_schema__put(loaded);
	userdata_schema__put(schema);
}

int main(void)
{
	struct elf_files files = { };

	elf_files__init(&files);
	test_exec(&files);
	test_files(&files);
	test_layouts();
	elf_files__exit(&files);
	return tap__finish();
}
