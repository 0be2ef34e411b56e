// SPDX-License-Identifier: GPL-2.0
/*
 * The way from a thread to its goroutine, with no help from symbols or DWARF.
 *
 * While the runtime works on the system stack or handles a signal, g is not
 * that goroutine but one with id 0. g->m->curg still is.
 */
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "user-data/plan/tree.h"
#include "user-data/program/link.h"
#include "user-data/runtimes/go/go.h"

#define add user_data_tree__add
#define beside user_data_tree__beside
#define refuse user_data_target__refuse

#define OLDEST		19
#define NEWEST		27
/* Before this, labels are in a hash map. */
#define LABEL_LIST	24

#define WORD		sizeof(u64)
#define ARM64_G		28
#define MAX_LABELS	16
#define LABEL_SIZE	64
#define STRING_BYTES	16

/* A goroutine that waits for the next call from C has one of these. */
#define STATUS_DEAD	6
#define STATUS_EXTRA	11

#define MAP_LOG_BUCKETS	9
#define MAP_BUCKETS	16
/* A bucket is a byte of each hash, the keys, and the values. */
#define BUCKET_SLOTS	8

/* .go.buildinfo has a magic, flags, and from 1.18 on, here the length and text of the version. */
#define BUILD_VERSION	32
#define BUILD_FLAGS	15
#define BUILD_INLINE	2

enum g_place {
	G_UNKNOWN,
	G_IN_REGISTER,
	/* At an offset from the thread pointer. */
	G_IN_THREAD,
	/* At an offset in the module's thread-local storage. */
	G_IN_MODULE,
};

/* What a file says. */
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
	const u8 *head = NULL, *text = NULL;
	const char *number;
	size_t len = 0;
	GElf_Shdr shdr;

	if (user_data_module__section(image->module, ".go.buildinfo", &shdr))
		head = go_image__bytes(image, shdr.sh_addr, BUILD_VERSION + 1);
	if (head && (head[BUILD_FLAGS] & BUILD_INLINE))
		len = min_t(size_t, head[BUILD_VERSION], sizeof(go->version) - 1);
	if (len)
		text = go_image__bytes(image, shdr.sh_addr + BUILD_VERSION + 1, len);

	if (text)
		memcpy(go->version, text, len);
	else
		snprintf(go->version, sizeof(go->version), "before 1.18");

	go->version[strspn(go->version, "abcdefghijklmnopqrstuvwxyz0123456789.-_ ")] = '\0';
	number = strstr(go->version, "go1.");
	if (!number || sscanf(number, "go1.%d", &go->minor) != 1)
		go->minor = 0;
}

/* What the code at @addr does to get g into %r14, after it has cleared %xmm15. */
static enum g_place decode_x86(const struct go_image *image, u64 addr, s64 *offset)
{
	/* mov %fs:(%r14),%r14 */
	static const char indirect[] = "\x64\x4d\x8b\x36";
	const u8 *code = go_image__bytes(image, addr, 11);

	/* mov %fs:OFFSET,%r14 */
	if (code && !memcmp(code, "\x64\x4c\x8b\x34\x25", 5)) {
		*offset = (s32)get_unaligned_le32(code + 5);
		return G_IN_THREAD;
	}

	if (!code || memcmp(code + 7, indirect, 4))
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

/* What the code at @addr does to get g into x28, after it has read the thread pointer. */
static enum g_place decode_arm64(const struct go_image *image, u64 addr, s64 *offset)
{
	const u8 *code = go_image__bytes(image, addr, 3 * sizeof(u32));
	const u32 load = 0xf87b681c, immediate = 0x001fffe0;
	u32 first, second;

	if (!code)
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

/* Each way into Go from assembly or from C loads g. They all have to agree. */
static void find_g(struct go *go, const struct go_image *image)
{
	const struct user_data_file *file = image->module->file;
	bool arm64 = file->machine == EM_AARCH64;
	/* mrs x0, tpidr_el0  or  xorps %xmm15,%xmm15 */
	const char *before = arm64 ? "\x40\xd0\x3b\xd5" : "\x45\x0f\x57\xff";

	/* There, only programs with cgo keep a copy of g where C leaves it alone. */
	if (arm64 && !go->has_cgo) {
		go->place = G_IN_REGISTER;
		return;
	}

	for (size_t i = 0; i < file->nr_segments; i++) {
		const GElf_Phdr *phdr = &file->segments[i];
		const u8 *start = phdr->p_type == PT_LOAD && (phdr->p_flags & PF_X) ?
				  go_image__bytes(image, phdr->p_vaddr, phdr->p_filesz) : NULL;
		const u8 *at = start;

		while (at && (at = memmem(at, start + phdr->p_filesz - at, before, 4))) {
			u64 addr = phdr->p_vaddr + (at - start) + 4;
			s64 offset = 0;
			enum g_place place = arm64 ? decode_arm64(image, addr, &offset) :
						     decode_x86(image, addr, &offset);

			at += 4;
			if (place && go->place && (place != go->place || offset != go->offset)) {
				go->place = G_UNKNOWN;
				return;
			}

			if (place) {
				go->place = place;
				go->offset = offset;
			}
		}
	}
}

static const struct go *examine(struct user_data_target *target, struct user_data_module *module)
{
	static const char kind, cgo[] = "crosscall2";
	struct go *go = user_data_file__memo(module->file, &kind, "");
	struct go_image image;

	if (go)
		return go;

	if (go_image__init(&image, module))
		go = user_data_file__add_memo(module->file, &kind, "", sizeof(*go));

	if (go) {
		user_data_files__keep(target->files, module->file);
		read_version(go, &image);
		go->has_types = go_types__read(&go->types, &image);
		go->has_cgo = memmem(image.bytes, image.size, cgo, strlen(cgo));
		find_g(go, &image);
	}

	go_image__exit(&image);
	return go;
}

/* The executable, or else the one library that is Go's. */
static int find_module(struct user_data_target *target, struct user_data_module **module)
{
	int err;

	*module = target->modules[0];
	if (user_data_module__is_go(*module))
		return 0;

	err = user_data_target__load_libraries(target);
	*module = NULL;
	for (unsigned int i = 1; !err && i < target->nr_modules; i++) {
		if (!user_data_module__is_go(target->modules[i]))
			continue;
		if (*module)
			return refuse(target, "%s and %s each have a runtime of Go",
				      (*module)->path, target->modules[i]->path);
		*module = target->modules[i];
	}

	if (err || *module)
		return err;
	return user_data_target__fail(target, USER_DATA_ABSENT, "%s is not a Go program\n%s",
				      user_data_target__path(target),
				      "If it only starts one, name that with --user-data-exe.");
}

static int identify(struct user_data_target *target, struct user_data_module *module,
		    const struct go **found)
{
	const struct go *go;

	if (target->word != WORD || (target->machine != EM_X86_64 && target->machine != EM_AARCH64))
		return refuse(target, "only Go for amd64 and arm64 is known");

	go = examine(target, module);
	if (!go)
		return refuse(target, "cannot read %s", module->path);

	*found = go;
	if (go->minor >= OLDEST && go->has_types && go->place)
		return 0;

	if (go->minor < OLDEST || go->minor > NEWEST)
		return refuse(target, "'%s' is not a known version (go1.%d to go1.%d are)",
			      go->version, OLDEST, NEWEST);

	return refuse(target, "%s does not show %s as %s should", module->path,
		      go->has_types ? "where it keeps g" : "its runtime.g", go->version);
}

/* Lead @chain to g->m. */
static int find_m(struct user_data_target *target, struct user_data_module *module,
		  const struct go *go, struct user_data_chain *chain)
{
	struct user_data_symbol g = { .module = module, .value = go->offset, .type = STT_TLS };
	int err = 0;

	/* The register is the pointer: there is nothing to load. */
	if (go->place == G_IN_REGISTER) {
		chain->path.base = PERF_USER_DATA_BASE_REG;
		chain->path.reg = ARM64_G;
		user_data_chain__add(chain, go->types.g_m);
		return 0;
	}

	if (go->place == G_IN_MODULE) {
		err = user_data_chain__to_symbol(chain, target, &g);
	} else {
		chain->path.base = PERF_USER_DATA_BASE_TLS;
		user_data_chain__add(chain, go->offset);
	}

	user_data_chain__load(chain, go->types.g_m);
	return err;
}

static struct user_data_check *check_member(struct user_data_chain *chain, u64 offset, u8 size)
{
	struct user_data_check *check = &chain->checks[chain->nr_checks++];

	*check = (struct user_data_check) {
		.path	= chain->path,
		.size	= size,
		.guard	= { .is_range = true, .state = USER_DATA_NULL },
	};
	user_data_path__load(&check->path, offset);
	return check;
}

/* Lead @chain on to m->curg, which each sample has to show to be this thread's. */
static void find_goroutine(const struct go *go, struct user_data_chain *chain)
{
	static const u8 idle[] = { STATUS_DEAD, STATUS_EXTRA };
	struct user_data_path m = chain->path;
	struct user_data_check *check;

	if (go->has_cgo && go->types.m_in_c)
		check_member(chain, go->types.m_in_c, 1);

	user_data_chain__load(chain, go->types.m_curg);
	check = check_member(chain, go->types.g_m, WORD);
	check->has_minus = true;
	check->minus = m;

	for (size_t i = 0; go->has_cgo && i < ARRAY_SIZE(idle); i++) {
		check = check_member(chain, go->types.g_status, 1);
		check->guard.value = idle[i] + 1;
		check->guard.span = UINT64_MAX - 1;
	}
}

static void add_string(struct user_data_tree *tree, u8 string, enum go_slot size, enum go_slot text)
{
	u8 *slots = tree->reading.slots;

	slots[size] = add(tree, NODE_AT(string, WORD), NODE_BYTES(sizeof(u32)));
	slots[text] = add(tree, NODE_BEHIND(string, 0), NODE_BYTES(LABEL_SIZE),
			  .count = slots[size]);
}

/* Labels are never deleted, so a map of up to 8 has them at the start of its one bucket. */
static u8 add_label_map(struct user_data_tree *tree, u8 labels)
{
	u8 *slots = tree->reading.slots, count, node;

	node = add(tree, NODE_BEHIND(labels, 0));
	count = add(tree, NODE_BEHIND(node, 0), NODE_BYTES(sizeof(u32)));
	slots[GO_BUCKETS] = add(tree, NODE_AT(count, MAP_LOG_BUCKETS), NODE_BYTES(1));
	node = beside(tree, count, MAP_BUCKETS);
	slots[GO_HASHES] = add(tree, NODE_BEHIND(node, 0), NODE_BYTES(BUCKET_SLOTS));

	return add(tree, NODE_AT(slots[GO_HASHES], BUCKET_SLOTS),
		   .action = PERF_USER_DATA_REPEAT_ARRAY, .count = count, .max = BUCKET_SLOTS,
		   .step = STRING_BYTES);
}

static u8 add_label_list(struct user_data_tree *tree, u8 labels)
{
	u8 slice = add(tree, NODE_BEHIND(labels, 0));
	u8 count = add(tree, NODE_AT(slice, WORD), NODE_BYTES(sizeof(u32)));

	return add(tree, NODE_BEHIND(slice, 0), .action = PERF_USER_DATA_REPEAT_ARRAY,
		   .count = count, .max = MAX_LABELS, .step = 2 * STRING_BYTES);
}

/* The chain of @tree leads to the pointer to the goroutine. */
static int add_labels(struct user_data_tree *tree, const struct go *go)
{
	bool is_map = go->minor < LABEL_LIST;
	u8 labels;

	if (go->minor > NEWEST && !go->types.has_label_list) {
		tree->plan->note = "pprof labels are left out: this Go shows none of a known kind";
		return 0;
	}

	user_data_chain__load(&tree->chain, go->types.g_labels);
	labels = user_data_tree__path(tree, &tree->chain.path, 0);
	labels = is_map ? add_label_map(tree, labels) : add_label_list(tree, labels);

	tree->reading.decoder = USER_DATA_DECODER_GO;
	tree->reading.slots[GO_LABELS] = labels;
	add_string(tree, labels, GO_KEY_SIZE, GO_KEY);
	add_string(tree, beside(tree, labels, (is_map ? BUCKET_SLOTS : 1) * STRING_BYTES),
		   GO_VALUE_SIZE, GO_VALUE);

	user_data_tree__give(tree, USER_DATA_ROLE_LABEL, 0, USER_DATA_TYPE_SLICE,
			     tree->reading.slots[GO_VALUE]);
	return tree->err;
}

int go__add(struct user_data_plan *plan, struct user_data_target *target,
	    const struct user_data_expr *expr)
{
	struct user_data_place id = { .type = USER_DATA_TYPE_UNSIGNED, .size = sizeof(u64) };
	struct user_data_tree tree = { .plan = plan, .target = target };
	struct user_data_module *module;
	const struct go *go = NULL;
	int err;

	err = find_module(target, &module) ?: identify(target, module, &go) ?:
	      find_m(target, module, go, &tree.chain);
	if (err)
		return err;

	find_goroutine(go, &tree.chain);
	id.chain = tree.chain;
	user_data_chain__load(&id.chain, go->types.g_id);
	return user_data_plan__add_preset(plan, target, &id, expr) ?: add_labels(&tree, go);
}
