// SPDX-License-Identifier: GPL-2.0
/*
 * --user-data go: the goroutine that a thread works for, and its pprof labels.
 *
 * While the runtime works on the system stack or handles a signal, g is not
 * that goroutine but one with id 0. g->m->curg still is.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>

#include "user-data/plan/dwarf.h"
#include "user-data/plan/plan.h"
#include "user-data/program/target.h"
#include "user-data/runtimes/runtime.h"

#define fail user_data_target__fail

#define OLDEST		19
#define NEWEST		26
/* Before this, labels are in a hash map, which no chain can search. */
#define LABEL_LIST	24

#define ARM64_G		28
#define WORD		sizeof(u64)
/* The key, the value and the length of the list. */
#define LABEL_FIELDS	3
#define LABEL_SIZE	64

/* The string's pointer is a relocation in a PIE, so look for what it points to. */
static bool read_version(struct user_data_module *exe, char *version, size_t size)
{
	struct user_data_symbol symbol;
	u64 string[2];

	if (user_data_module__find(exe, "runtime.buildVersion", &symbol) ||
	    user_data_module__read(exe, symbol.value, string, sizeof(string)))
		return false;

	if (!user_data_module__find(exe, "runtime.buildVersion.str", &symbol))
		string[0] = symbol.value;

	memset(version, 0, size);
	return !user_data_module__read(exe, string[0], version, min_t(u64, string[1], size - 1));
}

/* The minor version, or an error. */
static int check_version(struct user_data_target *target)
{
	struct user_data_module *exe = target->modules[0];
	char version[32];
	int minor;

	if (target->word != WORD || (target->machine != EM_X86_64 && target->machine != EM_AARCH64))
		return fail(target, -EINVAL, "only Go for amd64 and arm64 is known");

	if (!read_version(exe, version, sizeof(version)))
		return fail(target, -ENOENT, "%s is not a Go program, or was linked with -s\n%s",
			    exe->path, "If it only starts one, name that with --user-data-exe.");

	version[strspn(version, "abcdefghijklmnopqrstuvwxyz0123456789.-_ ")] = '\0';
	if (sscanf(version, "go1.%d", &minor) != 1 || minor < OLDEST || minor > NEWEST)
		return fail(target, -EINVAL, "'%s' is not a known version (go1.%d to go1.%d are)",
			    version, OLDEST, NEWEST);
	return minor;
}

/* Follow the pointer that @place is at to a member, and take that member's size. */
static int load_member(struct user_data_target *target, struct user_data_place *place,
		       const char *type, const char *member)
{
	u64 offset;

	if (user_data_dwarf__member(target->modules[0], type, member, &offset, &place->size))
		return fail(target, -EINVAL, "%s has no DWARF for %s.%s; link it without -w",
			    user_data_target__path(target), type, member);

	user_data_chain__load(&place->chain, offset);
	return 0;
}

/* Lead to g->m. */
static int find_m(struct user_data_target *target, struct user_data_place *place)
{
	struct user_data_module *exe = target->modules[0];
	bool arm64 = target->machine == EM_AARCH64;
	struct user_data_chain *chain = &place->chain;
	struct user_data_symbol g, cgo;
	GElf_Phdr tls;
	int err;

	/* On arm64, only programs with cgo keep a copy of g where C leaves it alone. */
	if (!user_data_module__find(exe, arm64 ? "runtime.tls_g" : "runtime.tlsg", &g) &&
	    g.type == STT_TLS && user_data_module__segment(exe, PT_TLS, &tls) &&
	    (!arm64 || !user_data_module__find(exe, "x_cgo_init", &cgo)))
		return user_data_chain__to_symbol(chain, target, &g) ?:
		       load_member(target, place, "runtime.g", "m");

	if (arm64) {
		/* The register is the pointer: there is nothing to load. */
		err = load_member(target, place, "runtime.g", "m");
		*chain = (struct user_data_chain) {
			.base		= PERF_USER_DATA_BASE_REG,
			.reg		= ARM64_G,
			.scope		= USER_DATA_SCOPE_PROGRAM,
			.offsets	= { chain->offsets[1] },
		};
		return err;
	}

	/* Go's own linker makes g the only thread-local variable. */
	if (user_data_module__segment(exe, PT_TLS, &tls) && tls.p_memsz != WORD)
		return fail(target, -EINVAL, "%s has no runtime.tlsg", exe->path);

	chain->base = PERF_USER_DATA_BASE_TLS;
	chain->scope = USER_DATA_SCOPE_PROGRAM;
	user_data_chain__add(chain, -WORD);
	return load_member(target, place, "runtime.g", "m");
}

/* Lead to a member of the current goroutine. */
static int find_member(struct user_data_target *target, struct user_data_place *place,
		       const char *member)
{
	return find_m(target, place) ?:
	       load_member(target, place, "runtime.m", "curg") ?:
	       load_member(target, place, "runtime.g", member);
}

static int add(struct user_data_plan *plan, struct user_data_target *target,
	       const struct user_data_expr *expr)
{
	struct user_data_place id = { .type = USER_DATA_TYPE_UNSIGNED };
	int version = check_version(target);

	if (version < 0)
		return version;

	return find_member(target, &id, "goid") ?:
	       user_data_plan__add_preset(plan, target, &id, "goroutine", expr);
}

static bool find_label_type(struct user_data_module *exe, u64 *key, u64 *value)
{
	static const char * const names[][3] = {
		{ "runtime/pprof.label", "key", "value" },
		{ "internal/runtime/pprof/label.Label", "Key", "Value" },
	};
	u64 size;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!user_data_dwarf__member(exe, names[i][0], names[i][1], key, &size) &&
		    !user_data_dwarf__member(exe, names[i][0], names[i][2], value, &size))
			return true;
	}
	return false;
}

/* A string in the first element of the slice at @list. */
static void to_string(struct user_data_place *string, const struct user_data_place *list,
		      u64 offset)
{
	*string = *list;
	string->type = USER_DATA_TYPE_SLICE;
	string->size = LABEL_SIZE;
	user_data_chain__load(&string->chain, offset);
	user_data_chain__load(&string->chain, 0);
}

/* g->labels points to a labelMap, which is nothing but a slice of labels. */
static int add_label(struct user_data_plan *plan, struct user_data_target *target)
{
	struct user_data_place list = { }, count, key, value;
	struct user_data_module *exe = target->modules[0];
	int err, count_field, key_field, index;
	u64 offset, size, key_at, value_at;
	struct user_data_value *label;

	/* Without this type, the program cannot set any. */
	if (user_data_dwarf__member(exe, "runtime/pprof.labelMap", NULL, &offset, &size) &&
	    !find_label_type(exe, &key_at, &value_at))
		return 0;

	if (check_version(target) < LABEL_LIST) {
		plan->note = "pprof labels are left out: they can be read from go1.24 on";
		return 0;
	}

	if (plan->nr_fields + LABEL_FIELDS > PERF_USER_DATA_MAX_FIELDS) {
		plan->note = "pprof labels are left out: one takes 3 of the 4 fields of a sample";
		return 0;
	}

	if (!find_label_type(exe, &key_at, &value_at))
		return 0;

	err = find_member(target, &list, "labels");
	if (err)
		return err;
	user_data_chain__load(&list.chain, 0);

	count = list;
	count.size = WORD;
	user_data_chain__add(&count.chain, WORD);
	to_string(&key, &list, key_at);
	to_string(&value, &list, value_at);

	count_field = user_data_plan__add_field(plan, target, &count);
	key_field = count_field < 0 ? count_field : user_data_plan__add_field(plan, target, &key);
	index = key_field < 0 ? key_field :
				user_data_plan__add_value(plan, target, &value, "label0", "go");
	if (index < 0)
		return index;

	label = &plan->desc->values[index];
	label->has_name_field = true;
	label->name_field = key_field;
	label->count_field = count_field;
	label->count_min = 1;
	plan->note = "a sample has room for one pprof label: the first in the order of their keys";
	return 0;
}

const struct user_data_runtime user_data_runtime__go = {
	.name		= "go",
	.add		= add,
	.add_extras	= add_label,
};
