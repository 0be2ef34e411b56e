// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file finds the names of Ruby's C methods. A frame has only the number of its method, the
 * ID. The table of IDs has two levels, which nodes cannot index, so we read it in advance.
 *
 * Most of that table is names from the program's source, or its data. A C method gets its name
 * from a string constant, so only the IDs whose names are such constants go into the schema.
 */
#include <linux/err.h>
#include <bpf/hashmap.h>

#include "runtimes/ruby/ruby.h"
#include "runtimes/runtime.h"

/* ruby_global_symbols is a count, a hash table, and an array of pages. */
#define TABLE_PAGES	16
#define TABLE_SIZE	24
#define MAX_IDS		0x1000000
/* A page is an array that has a string and a symbol for each ID. */
#define IDS_PER_PAGE	512
#define ARRAY_POINTER	32
#define EMBEDDED_SHIFT	15
#define EMBEDDED_MASK	0x7f
#define STATIC_SYMBOL	0x0c
#define SYMBOL_ID	32
#define MAX_METHOD	64
#define HEAP_BLOCK	4096

/* This keeps the last block that was read, since consecutive symbols tend to be neighbours. */
struct heap {
	struct program			*program;
	const struct ruby_version	*version;
	u64				block;
	u8				bytes[HEAP_BLOCK + 2 * MAX_METHOD];
};

/* Returns at least MAX_METHOD bytes at @addr, with zeros for what cannot be read. */
static const void *peek(struct heap *heap, u64 addr)
{
	u64 block = round_down(addr, HEAP_BLOCK);

	if (block != heap->block) {
		ssize_t got = program__peek(heap->program, block, heap->bytes, sizeof(heap->bytes));

		got = max_t(ssize_t, got, 0);
		memset(heap->bytes + got, 0, sizeof(heap->bytes) - got);
		heap->block = block;
	}
	return heap->bytes + addr - block;
}

static u64 word_at(struct heap *heap, u64 addr)
{
	u64 word;

	memcpy(&word, peek(heap, addr), sizeof(word));
	return word;
}

static bool has_type(struct heap *heap, u64 object, u64 type)
{
	return object >= HEAP_BLOCK && !(object % WORD) &&
	       (word_at(heap, object) & RUBY_TYPE_MASK) == type;
}

/* Returns the address of the elements of @array, or 0, and sets *@nr to their number. */
static u64 elements_of(struct heap *heap, u64 array, u64 *nr)
{
	u64 flags = has_type(heap, array, RUBY_T_ARRAY) ? word_at(heap, array) : 0;

	*nr = flags >> EMBEDDED_SHIFT & EMBEDDED_MASK;
	if (!flags || (flags & RUBY_FL_USER1))
		return flags ? array + RUBY_ARRAY_EMBEDDED : 0;

	*nr = word_at(heap, array + RUBY_ARRAY_EMBEDDED);
	return word_at(heap, array + ARRAY_POINTER);
}

/* Returns "" for what is no string, or too long for a name. A read overwrites the result. */
static const char *text_of(struct heap *heap, u64 string)
{
	const char *text;

	if (!has_type(heap, string, RUBY_T_STRING))
		return "";

	text = peek(heap, word_at(heap, string) & RUBY_FL_USER1 ?
			  word_at(heap, string + RUBY_STRING_POINTER) :
			  string + heap->version->embedded);
	return strnlen(text, MAX_METHOD) < MAX_METHOD ? text : "";
}

/* Are @words the table? The ID of an operator is its character, so we can test one entry. */
static bool is_table(struct heap *heap, const u64 *words)
{
	u64 nr, at;

	if (words[0] <= '+' || words[0] > MAX_IDS)
		return false;

	at = elements_of(heap, words[TABLE_PAGES / WORD], &nr);
	at = nr ? elements_of(heap, word_at(heap, at), &nr) : 0;
	return nr > 2 * '+' && !strcmp(text_of(heap, word_at(heap, at + 2 * '+' * WORD)), "+");
}

/* Returns how many tables there are in .data, and sets *@found to the file address of one. */
static unsigned int search(struct heap *heap, struct module *module, u64 *found)
{
	unsigned int nr = 0;
	u64 *words = NULL;
	GElf_Shdr data;

	if (module__section(module, ".data", &data))
		words = malloc(data.sh_size);

	if (words && !program__read(heap->program, module->bias + data.sh_addr, words,
				    data.sh_size)) {
		for (u64 at = 0; at + TABLE_SIZE <= data.sh_size; at += WORD) {
			if (is_table(heap, words + at / WORD)) {
				*found = data.sh_addr + at;
				nr++;
			}
		}
	}

	free(words);
	return nr;
}

int ruby__find_symbols(struct program *program, struct module *module,
		       const struct ruby_version *version, u64 *table)
{
	static const char kind;
	u64 *known = elf_file__memo(module->file, &kind, "");
	struct heap heap = { .program = program, .version = version };
	struct elf_symbol symbol = { .module = module, .value = known ? *known : 0 };

	if (!known && search(&heap, module, &symbol.value) != 1)
		return program__fail(program, USERDATA_ERR_NOT_READY,
				     "this Ruby %u.%u has other objects than the known one",
				     version->major, version->minor);

	known = known ?: elf_file__add_memo(module->file, &kind, "", sizeof(*known));
	if (known)
		*known = symbol.value;
	return program__address(program, &symbol, table);
}

static size_t name_hash(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool name_equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

/* Leave out variables and constants in capitals, but keep conversions such as Integer(). */
static bool can_be_method(const char *name)
{
	return *name && *name != '@' && *name != '$' &&
	       (to_lower(*name) == *name || is_lower(name[1]));
}

static int read_page(struct heap *heap, u64 page, struct userdata_enum *all)
{
	u64 entries[2 * IDS_PER_PAGE], nr, at = elements_of(heap, page, &nr);
	int err = 0;

	nr = min_t(u64, nr, ARRAY_SIZE(entries));
	if (!nr || program__read(heap->program, at, entries, nr * sizeof(*entries)))
		return 0;

	for (u64 i = 0; !err && i + 1 < nr; i += 2) {
		u64 symbol = entries[i + 1];
		u64 id = (u8)symbol == STATIC_SYMBOL ? symbol >> 8 :
			 symbol < HEAP_BLOCK ? 0 : word_at(heap, symbol + SYMBOL_ID);
		const char *name = text_of(heap, entries[i]);

		if (id && id <= UINT32_MAX && can_be_method(name))
			err = enum__add(all, id, name);
	}
	return err;
}

/* Mark the names that are string constants of @module. A constant can be the end of another. */
static void mark_constants(struct module *module, struct hashmap *by_name, bool *marks)
{
	GElf_Shdr shdr;
	Elf_Scn *section = module__section(module, ".rodata", &shdr);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	const char *start = data ? data->d_buf : NULL, *end;
	long index;

	for (end = start; end && (end = memchr(end, '\0', start + data->d_size - end)); end++) {
		for (const char *name = end - 1;
		     name >= start && end - name < MAX_METHOD && *name > ' ' && *name <= '~';
		     name--) {
			if (hashmap__find(by_name, name, &index))
				marks[index] = true;
		}
	}
}

static bool is_extension(const struct module *module)
{
	const char *suffix = strrchr(module->path, '.');

	return suffix && !strcmp(suffix, ".so");
}

static int pick(struct program *program, struct module *ruby,
		const struct userdata_enum *all, struct userdata_enum *names)
{
	struct hashmap *by_name = hashmap__new(name_hash, name_equal, NULL);
	bool *marks = calloc(all->nr + 1, sizeof(*marks));
	int err = IS_ERR(by_name) || !marks;

	for (long i = 0; !err && i < all->nr; i++)
		err = hashmap__set(by_name, all->all[i].name, i, NULL, NULL);

	/* A program that embeds Ruby can have methods too. */
	for (unsigned int i = 0; !err && i < program->nr_modules; i++) {
		if (!i || program->modules[i] == ruby || is_extension(program->modules[i]))
			mark_constants(program->modules[i], by_name, marks);
	}

	for (u32 i = 0; !err && i < all->nr; i++) {
		const char *name = all->all[i].name;

		/* An operator is short enough to be built into the code. */
		if (marks[i] || (!is_alpha(*name) && *name != '_' && strlen(name) <= 3))
			err = enum__add(names, all->all[i].num, name);
	}

	hashmap__free(by_name);
	free(marks);
	return err;
}

int ruby__name_methods(struct program *program, struct module *module,
		       const struct ruby_version *version, u64 table, struct userdata_enum *names)
{
	struct heap heap = { .program = program, .version = version };
	struct userdata_enum all = { };
	u64 nr, pages;
	int err = 0;

	/* An extension defines its methods some time after it has been mapped. */
	program__watch(program, table, sizeof(u32), (u32)word_at(&heap, table));

	pages = elements_of(&heap, word_at(&heap, table + TABLE_PAGES), &nr);
	for (u64 i = 0; !err && i < min_t(u64, nr, MAX_IDS / IDS_PER_PAGE); i++)
		err = read_page(&heap, word_at(&heap, pages + i * WORD), &all);

	err = err ?: pick(program, module, &all, names);
	enum__exit(&all);
	return err ? error__no_memory(&program->error) : 0;
}
