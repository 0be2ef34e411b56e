// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file finds the way from a thread to its goroutine, with no help from symbols or DWARF.
 *
 * Go keeps the current goroutine, g, in a thread-local variable or a register. While the runtime
 * works on the system stack or handles a signal, g is a stand-in with id 0. So we follow
 * g->m->curg, which is the program's goroutine even then.
 */
#include <stdio.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "resolve/link.h"
#include "runtimes/go/go.h"
#include "runtimes/runtime.h"

#define GO_OLDEST	19
#define GO_NEWEST	27
/* Before this version, labels are in a hash map. */
#define LABEL_LIST	24

#define ARM64_G		28
#define MAX_LABELS	16
#define LABEL_SIZE	64

/* A goroutine that waits for the next call from C has one of these statuses. */
#define STATUS_DEAD	6
#define STATUS_EXTRA	11

#define MAP_LOG_BUCKETS	9
#define MAP_BUCKETS	16
/* A bucket is a byte of each hash, the keys, and the values. */
#define BUCKET_SLOTS	8

/* From 1.18 on, a flag in .go.buildinfo says that the version is there, after its length. */
#define BUILD_VERSION	32
#define BUILD_FLAGS	15
#define BUILD_INLINE	2

enum g_place {
	G_UNKNOWN,
	G_IN_REGISTER,
	/* g is at an offset from the thread pointer. */
	G_IN_THREAD,
	/* g is at an offset in the module's thread-local storage. */
	G_IN_MODULE,
};

/* This is all that we need of a file, and it is worked out once for each. */
struct go {
	char		version[32];
	int		minor;
	bool		has_types, has_cgo;
	struct go_types	types;
	enum g_place	place;
	s64		offset;
};

static void read_version(struct go *go, const struct go_image *image)
{
	u8 head[BUILD_VERSION + 1] = { };
	const char *number;
	size_t len = 0;
	GElf_Shdr shdr;

	if (module__section(image->module, ".go.buildinfo", &shdr) &&
	    go_image__read(image, shdr.sh_addr, head, sizeof(head)) &&
	    (head[BUILD_FLAGS] & BUILD_INLINE))
		len = min_t(size_t, head[BUILD_VERSION], sizeof(go->version) - 1);

	if (!len || !go_image__read(image, shdr.sh_addr + sizeof(head), go->version, len))
		snprintf(go->version, sizeof(go->version), "before 1.18");

	go->version[strspn(go->version, "abcdefghijklmnopqrstuvwxyz0123456789.-_ ")] = '\0';
	number = strstr(go->version, "go1.");
	if (!number || sscanf(number, "go1.%d", &go->minor) != 1)
		go->minor = 0;
}

/* Returns where the code at @addr, which follows the clearing of %xmm15, loads g from. */
static enum g_place decode_x86(const struct go_image *image, u64 addr, s64 *offset)
{
	/* mov %fs:(%r14),%r14 */
	static const char indirect[] = "\x64\x4d\x8b\x36";
	u8 code[11];

	if (!go_image__read(image, addr, code, sizeof(code)))
		return G_UNKNOWN;

	/* mov %fs:OFFSET,%r14 */
	if (!memcmp(code, "\x64\x4c\x8b\x34\x25", 5)) {
		*offset = (s32)get_unaligned_le32(code + 5);
		return G_IN_THREAD;
	}

	if (memcmp(code + 7, indirect, 4))
		return G_UNKNOWN;

	/* mov $OFFSET,%r14  or  mov SLOT(%rip),%r14 */
	*offset = (s32)get_unaligned_le32(code + 3);
	if (!memcmp(code, "\x49\xc7\xc6", 3))
		return G_IN_THREAD;
	if (memcmp(code, "\x4c\x8b\x35", 3))
		return G_UNKNOWN;

	*offset = go_image__word(image, addr + 7 + *offset);
	return *offset < 0 ? G_IN_THREAD : G_IN_MODULE;
}

/* Returns where the code at @addr, which follows a read of the thread pointer, loads g from. */
static enum g_place decode_arm64(const struct go_image *image, u64 addr, s64 *offset)
{
	const u32 load = 0xf87b681c, immediate = 0x001fffe0;
	u8 code[3 * sizeof(u32)];
	u32 first, second;

	if (!go_image__read(image, addr, code, sizeof(code)))
		return G_UNKNOWN;

	/* mov x27, #OFFSET; ldr x28, [x0, x27] */
	first = get_unaligned_le32(code);
	second = get_unaligned_le32(code + 4);
	*offset = (first & immediate) >> 5;
	if ((first & ~immediate) == 0xd280001b && second == load)
		return G_IN_THREAD;

	if (get_unaligned_le32(code + 8) != load)
		return G_UNKNOWN;

	/* movz x27, #HIGH, lsl #16; movk x27, #LOW */
	*offset = *offset << 16 | (second & immediate) >> 5;
	if ((first & ~immediate) == 0xd2a0001b && (second & ~immediate) == 0xf280001b)
		return G_IN_THREAD;

	/* adrp x27, PAGE; ldr x27, [x27, #SLOT] */
	if ((first & 0x9f00001f) != 0x9000001b || (second & 0xffc003ff) != 0xf940037b)
		return G_UNKNOWN;

	addr = round_down(addr, 4096) + (second >> 10 & 0xfff) * WORD +
	       ((s64)(s32)((first >> 5 << 2 | (first >> 29 & 3)) << 11) << 1);
	*offset = go_image__word(image, addr);
	return G_IN_MODULE;
}

/* Adding @to_addr to an offset in the file gives the address in the segment that is searched. */
struct g_search {
	struct go		*go;
	const struct go_image	*image;
	u64			to_addr;
};

/* Note the load that may follow the instruction at @at. Returns whether all agree so far. */
static bool note_load(u64 at, void *arg)
{
	const struct g_search *search = arg;
	u64 addr = at + search->to_addr + 4;
	struct go *go = search->go;
	s64 offset = 0;
	enum g_place place = search->image->module->file->machine == EM_AARCH64 ?
			     decode_arm64(search->image, addr, &offset) :
			     decode_x86(search->image, addr, &offset);

	if (place && go->place && (place != go->place || offset != go->offset))
		return false;

	if (place) {
		go->place = place;
		go->offset = offset;
	}
	return true;
}

/* Each way into Go from assembly or from C loads g. All of those loads have to agree. */
static void find_g(struct go *go, const struct go_image *image)
{
	const struct elf_file *file = image->module->file;
	bool arm64 = file->machine == EM_AARCH64;
	/* mrs x0, tpidr_el0  or  xorps %xmm15,%xmm15 */
	const char *before = arm64 ? "\x40\xd0\x3b\xd5" : "\x45\x0f\x57\xff";

	/* On arm64, only a program with cgo keeps a copy of g outside its register. */
	if (arm64 && !go->has_cgo) {
		go->place = G_IN_REGISTER;
		return;
	}

	for (size_t i = 0; i < file->nr_segments; i++) {
		const GElf_Phdr *phdr = &file->segments[i];
		struct g_search search = { go, image, phdr->p_vaddr - phdr->p_offset };

		if (phdr->p_type == PT_LOAD && (phdr->p_flags & PF_X) &&
		    elf_file__search(file, phdr->p_offset, phdr->p_filesz, before, note_load,
				     &search)) {
			go->place = G_UNKNOWN;
			return;
		}
	}
}

static const struct go *examine(struct module *module)
{
	static const char kind;
	struct go *go = elf_file__memo(module->file, &kind, "");
	struct go_image image;

	if (go)
		return go;

	if (go_image__init(&image, module))
		go = elf_file__add_memo(module->file, &kind, "", sizeof(*go));

	if (go) {
		read_version(go, &image);
		go->has_types = go_types__read(&go->types, &image);
		go->has_cgo = elf_file__search(module->file, 0, module->inode.size, "crosscall2",
					       NULL, NULL);
		find_g(go, &image);
	}

	go_image__exit(&image);
	return go;
}

/* Go's runtime is in the executable, or else in exactly one library. */
static int find_module(struct program *program, struct module **module)
{
	int err;

	*module = program->modules[0];
	if (module__is_go(*module))
		return 0;

	err = program__load_libraries(program);
	*module = NULL;
	for (unsigned int i = 1; !err && i < program->nr_modules; i++) {
		if (!module__is_go(program->modules[i]))
			continue;
		if (*module)
			return program__refuse(program, "%s and %s each have a runtime of Go",
					       (*module)->path, program->modules[i]->path);
		*module = program->modules[i];
	}

	if (err || *module)
		return err;
	return program__lacks(program, "%s is not a Go program", program__path(program));
}

static int identify(struct program *program, struct module *module, const struct go **found)
{
	const struct go *go;

	if (program->word != WORD ||
	    (program->machine != EM_X86_64 && program->machine != EM_AARCH64))
		return program__refuse(program, "only Go for amd64 and arm64 is known");

	go = examine(module);
	if (!go)
		return program__refuse(program, "cannot read %s", module->path);

	*found = go;
	if (go->minor >= GO_OLDEST && go->has_types && go->place)
		return 0;

	if (go->minor < GO_OLDEST || go->minor > GO_NEWEST)
		return program__refuse(program,
				       "'%s' is not a known version (go1.%d to go1.%d are)",
				       go->version, GO_OLDEST, GO_NEWEST);

	return program__refuse(program, "%s does not show %s as %s should", module->path,
			       go->has_types ? "where it keeps g" : "its runtime.g", go->version);
}

/* Lead @chain to g->m. */
static int find_m(struct program *program, struct module *module,
		  const struct go *go, struct chain *chain)
{
	struct elf_symbol g = { .module = module, .value = go->offset, .type = STT_TLS };
	int err = 0;

	/* The register is the pointer, so there is nothing to load. */
	if (go->place == G_IN_REGISTER) {
		chain->path.base = PERF_USER_DATA_BASE_REG;
		chain->path.reg = ARM64_G;
		chain__add(chain, go->types.g_m);
		return 0;
	}

	if (go->place == G_IN_MODULE) {
		err = chain__to_symbol(chain, program, &g);
	} else {
		chain->path.base = PERF_USER_DATA_BASE_TLS;
		chain__add(chain, go->offset);
	}

	chain__load(chain, go->types.g_m);
	return err;
}

/* Add a check that a member of what @chain points to is 0. The caller can change that. */
static struct check *check_member(struct chain *chain, u64 offset, u8 size)
{
	struct check *check = &chain->checks[chain->nr_checks++];

	*check = (struct check) {
		.path	= chain->path,
		.size	= size,
		.guard	= { .is_range = true, .state = USERDATA_NULL },
	};
	path__load(&check->path, offset);
	return check;
}

/* Lead @chain on to m->curg. Each sample has to show that this thread runs that goroutine. */
static void find_goroutine(const struct go *go, struct chain *chain)
{
	static const u8 idle[] = { STATUS_DEAD, STATUS_EXTRA };
	struct path m = chain->path;
	struct check *check;

	if (go->has_cgo && go->types.m_in_c)
		check_member(chain, go->types.m_in_c, 1);

	chain__load(chain, go->types.m_curg);
	check = check_member(chain, go->types.g_m, WORD);
	check->has_minus = true;
	check->minus = m;

	for (size_t i = 0; go->has_cgo && i < ARRAY_SIZE(idle); i++) {
		check = check_member(chain, go->types.g_status, 1);
		check->guard.value = idle[i] + 1;
		check->guard.span = UINT64_MAX - 1;
	}
}

static void add_string(struct tree *tree, u8 string, enum go_slot size, enum go_slot text)
{
	u8 *slots = tree->reading.slots;

	slots[size] = tree__add(tree, NODE_AT(string, WORD), NODE_BYTES(sizeof(u32)));
	slots[text] = tree__add(tree, NODE_BEHIND(string, 0), NODE_BYTES(LABEL_SIZE),
				.count = slots[size]);
}

/* Labels are never deleted, so a map of up to 8 has them at the start of its one bucket. */
static u8 add_label_map(struct tree *tree, u8 labels)
{
	u8 *slots = tree->reading.slots, count, node;

	node = tree__add(tree, NODE_BEHIND(labels, 0));
	count = tree__add(tree, NODE_BEHIND(node, 0), NODE_BYTES(sizeof(u32)));
	slots[GO_BUCKETS] = tree__add(tree, NODE_AT(count, MAP_LOG_BUCKETS), NODE_BYTES(1));
	node = tree__beside(tree, count, MAP_BUCKETS);
	slots[GO_HASHES] = tree__add(tree, NODE_BEHIND(node, 0), NODE_BYTES(BUCKET_SLOTS));

	return tree__add(tree, NODE_AT(slots[GO_HASHES], BUCKET_SLOTS),
			 .action = PERF_USER_DATA_REPEAT_ARRAY, .count = count, .max = BUCKET_SLOTS,
			 .step = GO_STRING_SIZE);
}

static u8 add_label_list(struct tree *tree, u8 labels)
{
	u8 slice = tree__add(tree, NODE_BEHIND(labels, 0));
	u8 count = tree__add(tree, NODE_AT(slice, WORD), NODE_BYTES(sizeof(u32)));

	return tree__add(tree, NODE_BEHIND(slice, 0), .action = PERF_USER_DATA_REPEAT_ARRAY,
			 .count = count, .max = MAX_LABELS, .step = 2 * GO_STRING_SIZE);
}

/* The chain of @tree leads to the pointer to the goroutine. */
static int add_labels(struct tree *tree, const struct go *go)
{
	bool is_map = go->minor < LABEL_LIST;
	u8 labels;

	if (go->minor > GO_NEWEST && !go->types.has_label_list) {
		tree->plan->note = "pprof labels are left out, since their form is not known";
		return 0;
	}

	chain__load(&tree->chain, go->types.g_labels);
	labels = tree__path(tree, &tree->chain.path, 0);
	labels = is_map ? add_label_map(tree, labels) : add_label_list(tree, labels);

	tree->reading.decoder = DECODER_GO;
	tree->reading.slots[GO_LABELS] = labels;
	add_string(tree, labels, GO_KEY_SIZE, GO_KEY);
	add_string(tree, tree__beside(tree, labels, (is_map ? BUCKET_SLOTS : 1) * GO_STRING_SIZE),
		   GO_VALUE_SIZE, GO_VALUE);

	tree__give(tree, ROLE_LABEL, 0, USERDATA_TYPE_SLICE, tree->reading.slots[GO_VALUE]);
	return tree->err;
}

static int go_from_file(struct preset *preset)
{
	struct program *program = preset->tree.program;
	struct chain *chain = &preset->tree.chain;
	const struct go *go = NULL;
	struct module *module;
	int err;

	err = find_module(program, &module) ?: identify(program, module, &go) ?:
	      find_m(program, module, go, chain);
	if (err)
		return err;

	find_goroutine(go, chain);
	preset->value.chain = *chain;
	chain__load(&preset->value.chain, go->types.g_id);
	return preset__add_value(preset) ?: add_labels(&preset->tree, go);
}

const struct runtime runtime__go = {
	.name		= "go",
	.value		= "goroutine",
	.value_type	= USERDATA_TYPE_UNSIGNED,
	.value_size	= WORD,
	.label		= "label0",
	.from_file	= go_from_file,
};
