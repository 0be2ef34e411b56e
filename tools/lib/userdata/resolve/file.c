// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file keeps track of the ELF files of a machine. A thousand processes have few files
 * between them, and most of those files hold nothing of interest. So each file is read once,
 * what was learnt from it is kept, and it is closed unless something was found in it.
 */
#include <unistd.h>
#include <bpf/hashmap.h>
#include <linux/err.h>

#include "decode/error.h"
#include "resolve/debug.h"
#include "resolve/file.h"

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

bool elf_file__is(const struct elf_file *file, const struct stat *st)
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

int elf_files__init(struct elf_files *files)
{
	elf_version(EV_CURRENT);
	INIT_LIST_HEAD(&files->idle);
	files->nr_idle = 0;
	files->all = hashmap__new(stat_hash, stat_equal, NULL);
	return IS_ERR(files->all) ? -ENOMEM : 0;
}

static void close_file(struct elf_file *file)
{
	debug_info__delete(file->dwarf);
	open_elf__exit(&file->debug);
	open_elf__exit(&file->elf);
	memset(&file->elf, 0, sizeof(*file) - offsetof(struct elf_file, elf));
}

static void delete_file(struct elf_file *file)
{
	struct memo *memo, *next;

	list_for_each_entry_safe(memo, next, &file->memos, list)
		free(memo);

	close_file(file);
	free(file->segments);
	free(file);
}

void elf_files__exit(struct elf_files *files)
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

static int open_file(struct elf_files *files, struct elf_file *file, const char *path)
{
	int err = open_elf__init(&file->elf, path);
	struct stat st;

	if (err)
		return err;

	log__print(USERDATA_LOG_TRACE, "reading %s", path);
	if (fstat(file->elf.fd, &st) || !elf_file__is(file, &st)) {
		close_file(file);
		return -ESTALE;
	}

	list_add_tail(&file->in_idle, &files->idle);
	files->nr_idle++;
	return 0;
}

bool elf_files__open(struct elf_files *files, struct elf_file *file, const char *path)
{
	return file->elf.elf || (!file->err && !open_file(files, file, path));
}

void elf_files__keep(struct elf_files *files, struct elf_file *file)
{
	if (file->needed || !file->elf.elf)
		return;

	file->needed = true;
	list_del(&file->in_idle);
	files->nr_idle--;
}

void elf_files__trim(struct elf_files *files, unsigned int nr)
{
	for (; files->nr_idle > nr; files->nr_idle--) {
		struct elf_file *file;

		file = list_first_entry(&files->idle, struct elf_file, in_idle);
		list_del(&file->in_idle);
		close_file(file);
	}
}

void *elf_file__memo(struct elf_file *file, const void *kind, const char *key)
{
	struct memo *memo;

	if (!file)
		return NULL;

	list_for_each_entry(memo, &file->memos, list) {
		if (memo->kind == kind && !strcmp(memo->key, key))
			return memo->data;
	}
	return NULL;
}

void *elf_file__add_memo(struct elf_file *file, const void *kind, const char *key, size_t size)
{
	struct memo *memo = zalloc(sizeof(*memo) + size + strlen(key) + 1);

	if (!memo)
		return NULL;

	memo->kind = kind;
	memo->key = memcpy((char *)memo->data + size, key, strlen(key));
	list_add(&memo->list, &file->memos);
	return memo->data;
}

bool elf_file__segment(const struct elf_file *file, u32 type, GElf_Phdr *phdr)
{
	for (size_t i = 0; i < file->nr_segments; i++) {
		if (file->segments[i].p_type == type) {
			*phdr = file->segments[i];
			return true;
		}
	}
	return false;
}

int elf_file__read(const struct elf_file *file, u64 addr, void *buf, size_t size)
{
	for (size_t i = 0; file->elf.elf && i < file->nr_segments; i++) {
		const GElf_Phdr *phdr = &file->segments[i];
		u64 at = addr - phdr->p_vaddr;

		if (phdr->p_type == PT_LOAD && at < phdr->p_filesz && size <= phdr->p_filesz - at &&
		    pread(file->elf.fd, buf, size, phdr->p_offset + at) == (ssize_t)size)
			return 0;
	}
	return -EFAULT;
}

static void read_dynamic(struct elf_file *file)
{
	GElf_Phdr phdr;
	Elf_Data *data;
	GElf_Dyn dyn;

	if (!elf_file__segment(file, PT_DYNAMIC, &phdr))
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

static void read_imports(struct elf_file *file, bool has_interpreter)
{
	struct elf_symbols dynamic = elf_symbols__start(&file->elf, true);
	GElf_Sym sym;

	for (int i = 0; gelf_getsym(dynamic.table, i, &sym); i++) {
		const char *name;

		if (sym.st_shndx != SHN_UNDEF && has_interpreter)
			continue;

		name = elf_strptr(file->elf.elf, dynamic.strings, sym.st_name) ?: "";
		if (sym.st_shndx != SHN_UNDEF) {
			file->is_linker |= !strcmp(name, "_dl_debug_state") && !file->dt_debug;
		} else {
			file->loads |= !strcmp(name, "dlopen") || !strcmp(name, "dlmopen");
			file->spawns |= starts_a_program(name);
		}
	}
}

static int read_facts(struct elf_file *file)
{
	char interpreter[256] = "";
	bool has_interpreter;
	GElf_Ehdr ehdr;
	GElf_Phdr phdr;
	size_t nr;

	gelf_getehdr(file->elf.elf, &ehdr);
	file->machine = ehdr.e_machine;
	file->word = ehdr.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	file->entry = ehdr.e_entry;

	if (elf_getphdrnum(file->elf.elf, &nr) || nr >= PN_XNUM)
		return -ENOEXEC;

	file->segments = calloc(nr + 1, sizeof(*file->segments));
	if (!file->segments)
		return -ENOMEM;

	while (file->nr_segments < nr &&
	       gelf_getphdr(file->elf.elf, file->nr_segments, &file->segments[file->nr_segments]))
		file->nr_segments++;

	has_interpreter = elf_file__segment(file, PT_INTERP, &phdr);
	if (has_interpreter && phdr.p_filesz < sizeof(interpreter))
		elf_file__read(file, phdr.p_vaddr, interpreter, phdr.p_filesz);
	file->uses_musl = strstr(interpreter, "ld-musl-");
	file->is_go = open_elf__data(&file->elf, ".go.buildinfo");
	read_dynamic(file);
	read_imports(file, has_interpreter);
	return 0;
}

static int add_file(struct elf_files *files, const char *path, const struct stat *st,
		    struct elf_file **result)
{
	struct elf_file *file = zalloc(sizeof(*file));
	int err;

	if (!file)
		return -ENOMEM;

	file->st = *st;
	INIT_LIST_HEAD(&file->memos);
	err = open_file(files, file, path);
	file->err = err ?: read_facts(file);

	/* A file that is not ELF is remembered too. Any other failure may pass. */
	if (!err || err == -ENOEXEC)
		err = hashmap__add(files->all, &file->st, file);

	if (err) {
		elf_files__keep(files, file);
		delete_file(file);
		return err;
	}

	*result = file;
	return 0;
}

struct elf_file *elf_files__get(struct elf_files *files, const char *path)
{
	struct elf_file *file;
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
