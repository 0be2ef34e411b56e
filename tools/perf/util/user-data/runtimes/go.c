// SPDX-License-Identifier: GPL-2.0
/*
 * --user-data go: the goroutine that a thread works for, and its pprof labels.
 *
 * While the runtime works on the system stack or handles a signal, g is not
 * that goroutine but one with id 0. g->m->curg still is.
 */
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/symbol.h"
#include "user-data/plan/plan.h"
#include "user-data/plan/structs.h"
#include "user-data/program/target.h"
#include "user-data/runtimes/runtime.h"

#define fail user_data_target__fail
#define refuse user_data_target__refuse

#define OLDEST		19
#define NEWEST		26
/* Before this, labels are in a hash map, which no chain can search. */
#define LABEL_LIST	24

#define ARM64_G		28
#define WORD		sizeof(u64)
#define LABEL_SIZE	64

/* The string's pointer is a relocation in a PIE, so look for what it points to. */
static bool read_version(struct user_data_module *exe, const struct user_data_symbol *variable,
			 char *version, size_t size)
{
	struct user_data_symbol symbol;
	u64 string[2];

	if (user_data_module__read(exe, variable->value, string, sizeof(string)))
		return false;

	if (!user_data_module__find(exe, "runtime.buildVersion.str", &symbol))
		string[0] = symbol.value;

	memset(version, 0, size);
	return !user_data_module__read(exe, string[0], version, min_t(u64, string[1], size - 1));
}

static bool has_build_info(struct user_data_module *exe)
{
	struct symsrc *elf = user_data_module__elf(exe);
	GElf_Shdr shdr;

	return elf && elf_section_by_name(elf->elf, &elf->ehdr, &shdr, ".go.buildinfo", NULL);
}

/* The minor version, or an error. */
static int check_version(struct user_data_target *target)
{
	struct user_data_module *exe = target->modules[0];
	struct user_data_symbol symbol;
	char version[32];
	int minor;

	if (user_data_module__find(exe, "runtime.buildVersion", &symbol)) {
		if (has_build_info(exe))
			return refuse(target, "%s is a Go program that was linked with -s",
				      exe->path);

		return fail(target, USER_DATA_ABSENT, "%s is not a Go program\n%s", exe->path,
			    "If it only starts one, name that with --user-data-exe.");
	}

	if (target->word != WORD || (target->machine != EM_X86_64 && target->machine != EM_AARCH64))
		return refuse(target, "only Go for amd64 and arm64 is known");

	if (!read_version(exe, &symbol, version, sizeof(version)))
		return refuse(target, "cannot read the version of Go in %s", exe->path);

	version[strspn(version, "abcdefghijklmnopqrstuvwxyz0123456789.-_ ")] = '\0';
	if (sscanf(version, "go1.%d", &minor) != 1 || minor < OLDEST || minor > NEWEST)
		return refuse(target, "'%s' is not a known version (go1.%d to go1.%d are)",
			      version, OLDEST, NEWEST);
	return minor;
}

/* Follow the pointer that @place is at to a member, and take that member's size. */
static int load_member(struct user_data_target *target, struct user_data_types *types,
		       struct user_data_place *place, const char *type, const char *member)
{
	u64 offset;

	if (!user_data_types__member(types, type, member, &offset, &place->size))
		return refuse(target, "%s has no DWARF for %s.%s; link it without -w",
			      user_data_target__path(target), type, member);

	user_data_chain__load(&place->chain, offset);
	return 0;
}

/* Lead to g->m. */
static int find_m(struct user_data_target *target, struct user_data_types *types,
		  struct user_data_place *place)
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
		       load_member(target, types, place, "runtime.g", "m");

	if (arm64) {
		/* The register is the pointer: there is nothing to load. */
		err = load_member(target, types, place, "runtime.g", "m");
		chain->path = (struct user_data_path) {
			.base		= PERF_USER_DATA_BASE_REG,
			.reg		= ARM64_G,
			.offsets	= { chain->path.offsets[1] },
		};
		return err;
	}

	/* Go's own linker makes g the only thread-local variable. */
	if (user_data_module__segment(exe, PT_TLS, &tls) && tls.p_memsz != WORD)
		return refuse(target, "%s has no runtime.tlsg", exe->path);

	chain->path.base = PERF_USER_DATA_BASE_TLS;
	user_data_chain__add(chain, -WORD);
	return load_member(target, types, place, "runtime.g", "m");
}

/* Lead to a member of the current goroutine. */
static int find_member(struct user_data_target *target, struct user_data_types *types,
		       struct user_data_place *place, const char *member)
{
	return find_m(target, types, place) ?:
	       load_member(target, types, place, "runtime.m", "curg") ?:
	       load_member(target, types, place, "runtime.g", member);
}

static bool find_label_type(struct user_data_types *types, u64 *key, u64 *value)
{
	static const char * const names[][3] = {
		{ "runtime/pprof.label", "key", "value" },
		{ "internal/runtime/pprof/label.Label", "Key", "Value" },
	};
	u64 size;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (user_data_types__member(types, names[i][0], names[i][1], key, &size) &&
		    user_data_types__member(types, names[i][0], names[i][2], value, &size))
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
static int add_label(struct user_data_plan *plan, struct user_data_target *target,
		     struct user_data_types *types, int version)
{
	struct user_data_place list = { }, key, value;
	u64 offset, size, key_at, value_at;
	struct user_data_check *count;
	int err, key_node;

	/* Without this type, the program cannot set any. */
	if (!user_data_types__member(types, "runtime/pprof.labelMap", NULL, &offset, &size) &&
	    !find_label_type(types, &key_at, &value_at))
		return 0;

	if (version < LABEL_LIST) {
		plan->note = "pprof labels are left out: they can be read from go1.24 on";
		return 0;
	}

	if (!find_label_type(types, &key_at, &value_at))
		return 0;

	err = find_member(target, types, &list, "labels");
	if (err)
		return err;
	user_data_chain__load(&list.chain, 0);

	/* Past the end of the list is stale or unrelated memory. */
	count = &list.chain.checks[list.chain.nr_checks++];
	*count = (struct user_data_check) {
		.path	= list.chain.path,
		.size	= WORD,
		.guard	= { .value = 1, .at_least = true, .state = USER_DATA_NULL },
	};
	user_data_path__add(&count->path, WORD);

	to_string(&key, &list, key_at);
	to_string(&value, &list, value_at);
	key_node = user_data_plan__add_copy(plan, target, &key);
	if (key_node < 0)
		return key_node;

	plan->label->has_name_field = true;
	plan->label->name_field = key_node;
	plan->note = "one pprof label is recorded: the first in the order of their keys";
	return user_data_plan__add_value(plan, target, &value, plan->label);
}

static int add(struct user_data_plan *plan, struct user_data_target *target,
	       const struct user_data_expr *expr)
{
	struct user_data_place id = { .type = USER_DATA_TYPE_UNSIGNED };
	int err, version = check_version(target);
	struct user_data_types *types;

	if (version < 0)
		return version;

	/* The linker puts the types of all packages there. */
	types = user_data_types__open(target->modules[0], "runtime");
	err = find_member(target, types, &id, "goid") ?:
	      user_data_plan__add_preset(plan, target, &id, expr) ?:
	      add_label(plan, target, types, version);

	user_data_types__close(types);
	return err;
}

const struct user_data_runtime user_data_runtime__go = {
	.name		= "go",
	.value		= "goroutine",
	.label		= "label0",
	.add		= add,
};
