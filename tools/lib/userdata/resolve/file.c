// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file has what is known of one ELF file, which outlasts the time for which it is open. */
#include <unistd.h>

#include "resolve/debug.h"
#include "resolve/file.h"

/* A build id of Go that is shorter than this has been given by hand, as "redacted" is. */
#define LEAST_GO_ID	56
#define SEARCH_STEP	(64 * 1024)

struct memo {
	struct list_head	list;
	const void		*kind;
	const char		*key;
	u64			data[];
};

/*
 * A build id stands in for the inode. Stripping or patching a file leaves its build id as it is,
 * so the size and the time count too.
 */
struct inode_id elf_file__key(const struct open_elf *elf, const struct inode_id *id)
{
	struct inode_id key = { .mtime = id->mtime, .size = id->size };
	struct build_id_text gnu = open_elf__build_id(elf);
	Elf_Data *go = *gnu.hex ? NULL : open_elf__data(elf, ".note.go.buildid");

	if (*gnu.hex)
		key.ino = hash_bytes(gnu.hex, strlen(gnu.hex));
	else if (go && go->d_size >= LEAST_GO_ID)
		key.ino = hash_bytes(go->d_buf, go->d_size);
	else
		key = *id;
	return key;
}

static void drop_memos(struct elf_file *file)
{
	struct memo *memo, *next;

	list_for_each_entry_safe(memo, next, &file->memos, list)
		free(memo);
	INIT_LIST_HEAD(&file->memos);
	file->is_searched = false;
}

void elf_file__close(struct elf_file *file)
{
	if (file->needed)
		drop_memos(file);

	debug_info__delete(file->dwarf);
	open_elf__exit(&file->debug);
	open_elf__exit(&file->elf);
	memset(&file->elf, 0, sizeof(*file) - offsetof(struct elf_file, elf));
}

void elf_file__delete(struct elf_file *file)
{
	drop_memos(file);
	elf_file__close(file);
	free(file->segments);
	free(file);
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

bool elf_file__search(const struct elf_file *file, u64 offset, u64 size, const char *text,
		      elf_match_fn fn, void *arg)
{
	size_t len = strlen(text), room = SEARCH_STEP + len - 1;
	char *buf = malloc(room);
	bool ended = false;

	/* The steps overlap, so that each match is whole in exactly one of them. */
	for (u64 done = 0; buf && !ended && done < size; done += SEARCH_STEP) {
		ssize_t got = pread(file->elf.fd, buf, min_t(u64, room, size - done),
				    offset + done);

		if (got <= 0)
			break;

		for (char *at = buf; !ended && (at = memmem(at, buf + got - at, text, len)); at++)
			ended = !fn || !fn(offset + done + (at - buf), arg);
	}

	free(buf);
	return ended;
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

int elf_file__new(struct elf_file **result, const struct open_elf *elf, const struct inode_id *key)
{
	struct elf_file *file = zalloc(sizeof(*file));
	int err;

	if (!file)
		return -ENOMEM;

	file->key = *key;
	INIT_LIST_HEAD(&file->memos);
	file->elf = *elf;
	err = read_facts(file);
	file->elf = (struct open_elf) { };

	if (err)
		elf_file__delete(file);
	*result = err ? NULL : file;
	return err;
}
