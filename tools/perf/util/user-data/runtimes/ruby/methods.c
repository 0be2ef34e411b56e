// SPDX-License-Identifier: GPL-2.0
/*
 * The names of Ruby's C methods. A frame has only the number of one, its ID, and the
 * table of those has two levels, which no description can index. So perf reads it.
 *
 * Most of it is names in the program's source, or data. A C method gets its name from
 * a string constant, so only IDs whose names are among those go into perf.data.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/ctype.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "util/hashmap.h"
#include "user-data/program/find.h"
#include "user-data/runtimes/ruby/ruby.h"

#define refuse user_data_target__refuse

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
#define MAX_NAME	64
#define BLOCK		4096

/* Objects that were made one after the other tend to be neighbours. */
struct heap {
	struct user_data_target		*target;
	const struct ruby_layout	*layout;
	u64				block;
	u8				bytes[BLOCK + 2 * MAX_NAME];
};

/* At least MAX_NAME bytes at @addr, which are zeros as far as they cannot be read. */
static const void *peek(struct heap *heap, u64 addr)
{
	u64 block = round_down(addr, BLOCK);

	if (block != heap->block) {
		ssize_t got = pread(heap->target->mem, heap->bytes, sizeof(heap->bytes), block);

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
	return object >= BLOCK && !(object % sizeof(u64)) &&
	       (word_at(heap, object) & RUBY_TYPE_MASK) == type;
}

/* Returns where its elements are, with their number in @nr; 0 if it is no array. */
static u64 elements_of(struct heap *heap, u64 array, u64 *nr)
{
	u64 flags = has_type(heap, array, RUBY_T_ARRAY) ? word_at(heap, array) : 0;

	*nr = flags >> EMBEDDED_SHIFT & EMBEDDED_MASK;
	if (!flags || (flags & RUBY_FL_USER1))
		return flags ? array + RUBY_ARRAY_EMBEDDED : 0;

	*nr = word_at(heap, array + RUBY_ARRAY_EMBEDDED);
	return word_at(heap, array + ARRAY_POINTER);
}

/* Empty if it is no string, or too long to be a name. Valid until the next read. */
static const char *text_of(struct heap *heap, u64 string)
{
	const char *text;

	if (!has_type(heap, string, RUBY_T_STRING))
		return "";

	text = peek(heap, word_at(heap, string) & RUBY_FL_USER1 ?
			  word_at(heap, string + RUBY_STRING_POINTER) :
			  string + heap->layout->embedded);
	return strnlen(text, MAX_NAME) < MAX_NAME ? text : "";
}

/* The ID of an operator is its character. */
static bool is_table(struct heap *heap, const u64 *words)
{
	u64 nr, at;

	if (words[0] <= '+' || words[0] > MAX_IDS)
		return false;

	at = elements_of(heap, words[TABLE_PAGES / sizeof(u64)], &nr);
	at = nr ? elements_of(heap, word_at(heap, at), &nr) : 0;
	return nr > 2 * '+' &&
	       !strcmp(text_of(heap, word_at(heap, at + 2 * '+' * sizeof(u64))), "+");
}

/* Returns how many there are in .data, with the address in the file of one in @found. */
static unsigned int search(struct heap *heap, struct user_data_module *module, u64 *found)
{
	unsigned int nr = 0;
	u64 *words = NULL;
	GElf_Shdr data;

	if (user_data_module__section(module, ".data", &data))
		words = malloc(data.sh_size);

	if (words && !user_data_target__read(heap->target, module->bias + data.sh_addr, words,
					     data.sh_size)) {
		for (u64 at = 0; at + TABLE_SIZE <= data.sh_size; at += sizeof(u64)) {
			if (is_table(heap, words + at / sizeof(u64))) {
				*found = data.sh_addr + at;
				nr++;
			}
		}
	}

	free(words);
	return nr;
}

int ruby__find_symbols(struct user_data_target *target, struct user_data_module *module,
		       const struct ruby_layout *layout, u64 *table)
{
	static const char kind;
	u64 *known = user_data_file__memo(module->file, &kind, "");
	struct heap heap = { .target = target, .layout = layout };
	struct user_data_symbol symbol = { .module = module, .value = known ? *known : 0 };

	if (!known && search(&heap, module, &symbol.value) != 1)
		return user_data_target__fail(target, USER_DATA_NOT_READY,
					      "this Ruby %u.%u has other objects than the known one",
					      layout->major, layout->minor);

	known = known ?: user_data_file__add_memo(module->file, &kind, "", sizeof(*known));
	if (known)
		*known = symbol.value;
	return user_data_target__address(target, &symbol, table);
}

static size_t name_hash(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool name_equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

/* No variable is one, and of what starts with a capital, only a few conversions. */
static bool can_be_method(const char *name)
{
	return *name && *name != '@' && *name != '$' && (!isupper(*name) || islower(name[1]));
}

static int read_page(struct heap *heap, u64 page, struct user_data_enum *all)
{
	u64 entries[2 * IDS_PER_PAGE], nr, at = elements_of(heap, page, &nr);
	int err = 0;

	nr = min_t(u64, nr, ARRAY_SIZE(entries));
	if (!nr || user_data_target__read(heap->target, at, entries, nr * sizeof(*entries)))
		return 0;

	for (u64 i = 0; !err && i + 1 < nr; i += 2) {
		u64 symbol = entries[i + 1];
		u64 id = (u8)symbol == STATIC_SYMBOL ? symbol >> 8 :
			 symbol < BLOCK ? 0 : word_at(heap, symbol + SYMBOL_ID);
		const char *name = text_of(heap, entries[i]);

		if (id && id <= UINT32_MAX && can_be_method(name))
			err = user_data_enum__add(all, id, name);
	}
	return err;
}

/* The linker lets a constant be the end of another. */
static void mark_constants(struct user_data_module *module, struct hashmap *by_name, bool *marks)
{
	GElf_Shdr shdr;
	Elf_Scn *section = user_data_module__section(module, ".rodata", &shdr);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	const char *start = data ? data->d_buf : NULL, *end;
	long index;

	for (end = start; end && (end = memchr(end, '\0', start + data->d_size - end)); end++) {
		for (const char *name = end - 1;
		     name >= start && end - name < MAX_NAME && isgraph(*name); name--) {
			if (hashmap__find(by_name, name, &index))
				marks[index] = true;
		}
	}
}

static bool is_extension(const struct user_data_module *module)
{
	const char *suffix = strrchr(module->path, '.');

	return suffix && !strcmp(suffix, ".so");
}

static int pick(struct user_data_target *target, struct user_data_module *ruby,
		const struct user_data_enum *all, struct user_data_enum *names)
{
	struct hashmap *by_name = hashmap__new(name_hash, name_equal, NULL);
	bool *marks = calloc(all->nr + 1, sizeof(*marks));
	int err = IS_ERR(by_name) || !marks;

	for (long i = 0; !err && i < all->nr; i++)
		err = hashmap__set(by_name, all->all[i].name, i, NULL, NULL);

	/* A program that embeds Ruby can have methods too. */
	for (unsigned int i = 0; !err && i < target->nr_modules; i++) {
		if (!i || target->modules[i] == ruby || is_extension(target->modules[i]))
			mark_constants(target->modules[i], by_name, marks);
	}

	for (u32 i = 0; !err && i < all->nr; i++) {
		const char *name = all->all[i].name;

		/* An operator is short enough to be built into the code. */
		if (marks[i] || (!isalpha(*name) && *name != '_' && strlen(name) <= 3))
			err = user_data_enum__add(names, all->all[i].num, name);
	}

	hashmap__free(by_name);
	free(marks);
	return err;
}

int ruby__name_methods(struct user_data_target *target, struct user_data_module *module,
		       const struct ruby_layout *layout, u64 table, struct user_data_enum *names)
{
	struct heap heap = { .target = target, .layout = layout };
	struct user_data_enum all = { };
	u64 nr, pages;
	int err = 0;

	/* An extension defines its methods some time after it has been mapped. */
	user_data_target__watch(target, table, sizeof(u32), (u32)word_at(&heap, table));

	pages = elements_of(&heap, word_at(&heap, table + TABLE_PAGES), &nr);
	for (u64 i = 0; !err && i < min_t(u64, nr, MAX_IDS / IDS_PER_PAGE); i++)
		err = read_page(&heap, word_at(&heap, pages + i * sizeof(u64)), &all);

	err = err ?: pick(target, module, &all, names);
	user_data_enum__exit(&all);
	return err ? refuse(target, "out of memory") : 0;
}
