// SPDX-License-Identifier: GPL-2.0
/*
 * The ELF files of a machine. A thousand processes have few files between them,
 * and most of those hold nothing of interest. So each is read once, what was
 * learnt is kept, and the file is closed unless something was found in it.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/build-id.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/hashmap.h"
#include "util/symbol.h"
#include "user-data/program/debug.h"
#include "user-data/program/file.h"

struct memo {
	struct list_head	list;
	const void		*kind;
	const char		*key;
	u64			data[];
};

static bool same_contents(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

bool user_data_file__is(const struct user_data_file *file, const struct stat *st)
{
	return same_contents(&file->st, st);
}

static size_t stat_hash(long key, void *ctx __maybe_unused)
{
	return ((const struct stat *)key)->st_ino;
}

static bool stat_equal(long a, long b, void *ctx __maybe_unused)
{
	return same_contents((const struct stat *)a, (const struct stat *)b);
}

int user_data_files__init(struct user_data_files *files)
{
	symbol__elf_init();
	INIT_LIST_HEAD(&files->idle);
	files->nr_idle = 0;
	files->all = hashmap__new(stat_hash, stat_equal, NULL);
	return IS_ERR(files->all) ? -ENOMEM : 0;
}

static void close_file(struct user_data_file *file)
{
	user_data_dwarf__delete(file->dwarf);
	if (file->debug.elf)
		symsrc__destroy(&file->debug);
	if (file->dso)
		symsrc__destroy(&file->elf);
	dso__put(file->dso);

	memset(&file->dso, 0, sizeof(*file) - offsetof(struct user_data_file, dso));
}

static void delete_file(struct user_data_file *file)
{
	struct memo *memo, *next;

	list_for_each_entry_safe(memo, next, &file->memos, list)
		free(memo);

	close_file(file);
	free(file->segments);
	free(file);
}

void user_data_files__exit(struct user_data_files *files)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (IS_ERR_OR_NULL(files->all))
		return;

	hashmap__for_each_entry(files->all, entry, bucket)
		delete_file(entry->pvalue);
	hashmap__free(files->all);
	files->all = NULL;
}

static int open_file(struct user_data_files *files, struct user_data_file *file, const char *path)
{
	struct build_id bid = { };
	struct stat st;

	if (access(path, R_OK))
		return -errno;

	pr_debug2("user data: reading %s\n", path);
	file->dso = dso__new(path);
	if (!file->dso)
		return -ENOMEM;

	if (symsrc__init(&file->elf, file->dso, path, DSO_BINARY_TYPE__SYSTEM_PATH_DSO)) {
		dso__zput(file->dso);
		/* A name under /proc goes with its process. */
		return access(path, R_OK) ? -errno : -ENOEXEC;
	}

	if (filename__read_build_id(path, &bid) > 0)
		dso__set_build_id(file->dso, &bid);

	if (fstat(file->elf.fd, &st) || !user_data_file__is(file, &st)) {
		close_file(file);
		return -ESTALE;
	}

	list_add_tail(&file->in_idle, &files->idle);
	files->nr_idle++;
	return 0;
}

bool user_data_files__open(struct user_data_files *files, struct user_data_file *file,
			   const char *path)
{
	return file->dso || (!file->err && !open_file(files, file, path));
}

void user_data_files__keep(struct user_data_files *files, struct user_data_file *file)
{
	if (file->needed || !file->dso)
		return;

	file->needed = true;
	list_del(&file->in_idle);
	files->nr_idle--;
}

void user_data_files__trim(struct user_data_files *files, unsigned int nr)
{
	for (; files->nr_idle > nr; files->nr_idle--) {
		struct user_data_file *file;

		file = list_first_entry(&files->idle, struct user_data_file, in_idle);
		list_del(&file->in_idle);
		close_file(file);
	}
}

void *user_data_file__memo(struct user_data_file *file, const void *kind, const char *key)
{
	struct memo *memo;

	list_for_each_entry(memo, &file->memos, list) {
		if (memo->kind == kind && !strcmp(memo->key, key))
			return memo->data;
	}
	return NULL;
}

void *user_data_file__add_memo(struct user_data_file *file, const void *kind, const char *key,
			       size_t size)
{
	struct memo *memo = zalloc(sizeof(*memo) + size + strlen(key) + 1);

	if (!memo)
		return NULL;

	memo->kind = kind;
	memo->key = memcpy((char *)memo->data + size, key, strlen(key));
	list_add(&memo->list, &file->memos);
	return memo->data;
}

bool user_data_file__segment(const struct user_data_file *file, u32 type, GElf_Phdr *phdr)
{
	for (size_t i = 0; i < file->nr_segments; i++) {
		if (file->segments[i].p_type == type) {
			*phdr = file->segments[i];
			return true;
		}
	}
	return false;
}

int user_data_file__read(const struct user_data_file *file, u64 addr, void *buf, size_t size)
{
	for (size_t i = 0; file->dso && i < file->nr_segments; i++) {
		const GElf_Phdr *phdr = &file->segments[i];
		u64 at = addr - phdr->p_vaddr;

		if (phdr->p_type == PT_LOAD && at < phdr->p_filesz && size <= phdr->p_filesz - at &&
		    pread(file->elf.fd, buf, size, phdr->p_offset + at) == (ssize_t)size)
			return 0;
	}
	return -EFAULT;
}

static void read_dynamic(struct user_data_file *file)
{
	GElf_Phdr phdr;
	Elf_Data *data;
	GElf_Dyn dyn;

	if (!user_data_file__segment(file, PT_DYNAMIC, &phdr))
		return;

	data = elf_getdata_rawchunk(file->elf.elf, phdr.p_offset, phdr.p_filesz, ELF_T_DYN);
	for (int i = 0; data && gelf_getdyn(data, i, &dyn) && dyn.d_tag != DT_NULL; i++) {
		u64 addr = phdr.p_vaddr + (2 * i + 1) * file->word;

		if (dyn.d_tag == DT_DEBUG)
			file->dt_debug = addr;

		/* Only a page that has been written to is sure to be present after a fork. */
		if (dyn.d_tag == DT_STRSZ && (phdr.p_flags & PF_W)) {
			file->mark = addr;
			file->mark_value = dyn.d_un.d_val;
		}
	}
}

static bool starts_a_program(const char *name)
{
	return strstarts(name, "execv") || strstarts(name, "execl") || !strcmp(name, "fexecve") ||
	       strstarts(name, "posix_spawn") || !strcmp(name, "system") || !strcmp(name, "popen");
}

static void read_imports(struct user_data_file *file, bool has_interpreter)
{
	Elf_Data *data = file->elf.dynsym ? elf_getdata(file->elf.dynsym, NULL) : NULL;
	GElf_Sym sym;

	for (int i = 0; data && gelf_getsym(data, i, &sym); i++) {
		const char *name;

		if (sym.st_shndx != SHN_UNDEF && has_interpreter)
			continue;

		name = elf_strptr(file->elf.elf, file->elf.dynshdr.sh_link, sym.st_name) ?: "";
		if (sym.st_shndx != SHN_UNDEF) {
			file->is_linker |= !strcmp(name, "_dl_debug_state") && !file->dt_debug;
		} else {
			file->loads |= !strcmp(name, "dlopen") || !strcmp(name, "dlmopen");
			file->spawns |= starts_a_program(name);
		}
	}
}

static int read_facts(struct user_data_file *file)
{
	char interpreter[256] = "";
	bool has_interpreter;
	GElf_Phdr phdr;
	size_t nr;

	file->machine = file->elf.ehdr.e_machine;
	file->word = file->elf.is_64_bit ? 8 : 4;
	file->entry = file->elf.ehdr.e_entry;

	if (elf_getphdrnum(file->elf.elf, &nr) || nr >= PN_XNUM)
		return -ENOEXEC;

	file->segments = calloc(nr + 1, sizeof(*file->segments));
	if (!file->segments)
		return -ENOMEM;

	while (file->nr_segments < nr &&
	       gelf_getphdr(file->elf.elf, file->nr_segments, &file->segments[file->nr_segments]))
		file->nr_segments++;

	has_interpreter = user_data_file__segment(file, PT_INTERP, &phdr);
	if (has_interpreter && phdr.p_filesz < sizeof(interpreter))
		user_data_file__read(file, phdr.p_vaddr, interpreter, phdr.p_filesz);
	file->uses_musl = strstr(interpreter, "ld-musl-");

	read_dynamic(file);
	read_imports(file, has_interpreter);
	return 0;
}

static int add_file(struct user_data_files *files, const char *path, const struct stat *st,
		    struct user_data_file **result)
{
	struct user_data_file *file = zalloc(sizeof(*file));
	int err;

	if (!file)
		return -ENOMEM;

	file->st = *st;
	INIT_LIST_HEAD(&file->memos);
	err = open_file(files, file, path);
	file->err = err ?: read_facts(file);

	/* Any other reason may pass. */
	if (!err || err == -ENOEXEC)
		err = hashmap__add(files->all, &file->st, file);

	if (err) {
		user_data_files__keep(files, file);
		delete_file(file);
	}

	*result = file;
	return err;
}

struct user_data_file *user_data_files__get(struct user_data_files *files, const char *path)
{
	struct user_data_file *file;
	struct stat st;
	int err = 0;

	if (stat(path, &st))
		return NULL;

	if (!S_ISREG(st.st_mode))
		err = -ENOEXEC;
	else if (!hashmap__find(files->all, &st, &file))
		err = add_file(files, path, &st, &file);

	err = err ?: file->err;
	errno = -err;
	return err ? NULL : file;
}
