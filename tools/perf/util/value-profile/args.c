// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the parameters of the sampled function from the sample's registers and memory.
 *
 * This is the core of value profiling. dwarf-image.c opens the DWARF of a DSO. For each
 * address that is sampled, dwarf-params.c works out once where each parameter is, and
 * dwarf-frame.c weeds out the locations that do not really hold there. For each sample,
 * dwarf-expr.c then evaluates the locations. moment.c says whether the sample's registers and
 * memory are from the same moment as its address.
 */
#include "value-profile/args.h"

#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/addr_location.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/map.h"
#include "util/perf_regs.h"
#include "util/sample.h"
#include "util/strbuf.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "user-data/intmap.h"
#include "user-data/report/names.h"
#include "user-data/sample.h"
#include "user-data/text.h"
#include "value-profile/dwarf-image.h"
#include "value-profile/dwarf-params.h"
#include "value-profile/moment.h"

/* How far below the stack pointer an x86-64 function may keep variables. */
#define RED_ZONE	128

/* perf warns of a cause of missing values if it affects this share of the look-ups. */
#define WARN_PERCENT	2

/**
 * struct dso_args - what is known about one DSO
 * @dso: The DSO, of which this holds a reference.
 * @image: Its DWARF, or NULL if it has none.
 * @reg_map: Its registers, or NULL if its architecture is not supported.
 * @sites: Maps from an address to its struct dwarf_params, or to NULL. The second is for
 *	samples whose registers are those after the instruction.
 * @nr_no_dwarf: How many look-ups have failed for want of DWARF.
 */
struct dso_args {
	struct dso *dso;
	struct dwarf_image *image;
	const struct reg_map *reg_map;
	struct hashmap sites[2];
	u64 nr_no_dwarf;
};

/* What a sample would have needed for a parameter to be read. */
enum lack {
	LACK_NOTHING,
	LACK_REGS,
	LACK_STACK,
	LACK_RED_ZONE,
	LACK_TIMELY_REGS,
	LACK_TIMELY_MEMORY,
	LACK_MAX,
};

struct reader {
	struct dwarf_expr_ctx ctx;
	struct perf_sample *sample;
	const struct reg_map *reg_map;
	struct regs_dump *regs;
	enum sample_moment moment;
	enum lack lack;
};

static struct hashmap * const dsos = &(struct hashmap){
	.hash_fn = intmap__hash,
	.equal_fn = intmap__equal,
};

static const struct sample_value no_dwarf = { .kind = SAMPLE_VALUE_NO_DWARF };
static u64 nr_lookups, nr_lacking[LACK_MAX];

static struct dso_args *dso_args__findnew(struct map *map)
{
	struct dso *dso = map__dso(map);
	struct dso_args *args;

	if (hashmap__find(dsos, RC_CHK_ACCESS(dso), &args))
		return args;

	args = zalloc(sizeof(*args));
	if (!args || hashmap__add(dsos, RC_CHK_ACCESS(dso), args)) {
		free(args);
		return NULL;
	}
	args->dso = dso__get(dso);
	for (size_t i = 0; i < ARRAY_SIZE(args->sites); i++)
		hashmap__init(&args->sites[i], intmap__hash, intmap__equal, NULL);

	/* This finds the DSO's files and how its addresses translate. */
	map__load(map);
	args->image = dwarf_image__new(dso);
	if (args->image && args->image->reg_map.nr)
		args->reg_map = &args->image->reg_map;
	return args;
}

static struct dwarf_params *dso_args__params(struct dso_args *args, u64 pc, bool retired)
{
	struct dwarf_params *params;

	if (hashmap__find(&args->sites[retired], (long)pc, &params))
		return params;

	params = dwarf_params__new(args->image, pc, retired);
	if (hashmap__add(&args->sites[retired], (long)pc, params)) {
		dwarf_params__delete(params);
		return NULL;
	}
	return params;
}

static int read_reg(struct dwarf_expr_ctx *ctx, unsigned int regno, u64 *val)
{
	struct reader *r = container_of(ctx, struct reader, ctx);
	const struct reg_map *map = r->reg_map;

	/* This is a floating-point or vector register, so no option would help. */
	if (regno >= map->nr)
		return -ENODATA;
	if (r->moment == SAMPLE_MOMENT_LATE) {
		r->lack = LACK_TIMELY_REGS;
		return -ESTALE;
	}
	if (r->regs && !perf_reg_value(val, r->regs, map->perf_id[regno]))
		return 0;
	r->lack = LACK_REGS;
	return -ENODATA;
}

static bool copy_from(u64 start, const void *data, u64 len, u64 addr, void *buf, size_t size)
{
	if (addr < start || size > len || addr - start > len - size)
		return false;
	memcpy(buf, data + (addr - start), size);
	return true;
}

static bool read_stack_dump(struct reader *r, u64 addr, void *buf, size_t size)
{
	struct regs_dump *regs = perf_sample__regs(r->sample, /*intr=*/false);
	struct stack_dump *stack = &r->sample->user_stack;
	u64 sp;

	return regs && !perf_reg_value(&sp, regs, r->reg_map->sp) &&
	       copy_from(sp, stack->data, stack->size, addr, buf, size);
}

static bool read_user_data(struct reader *r, u64 addr, void *buf, size_t size)
{
	struct perf_user_data_result result;
	struct user_data_copy copy;
	const void *data;

	for (int i = 0; (data = perf_sample__user_data_field(r->sample, i, &result, &copy)); i++) {
		if (copy_from(result.addr, data, result.copied, addr, buf, size))
			return true;
	}
	return false;
}

static int read_mem(struct dwarf_expr_ctx *ctx, u64 addr, void *buf, size_t size)
{
	struct reader *r = container_of(ctx, struct reader, ctx);
	u64 sp;

	/* Samples have no kernel memory. */
	if (r->sample->cpumode != PERF_RECORD_MISC_USER)
		return -ENODATA;
	if (read_stack_dump(r, addr, buf, size) || read_user_data(r, addr, buf, size)) {
		if (r->moment == SAMPLE_MOMENT_INTERRUPT)
			return 0;

		/* The function may have returned by then, and another have used its frame. */
		r->lack = LACK_TIMELY_MEMORY;
		return -ESTALE;
	}

	if (r->regs && !perf_reg_value(&sp, r->regs, r->reg_map->sp) && sp - addr - 1 < RED_ZONE)
		r->lack = LACK_RED_ZONE;
	else
		r->lack = LACK_STACK;
	return -ENODATA;
}

/* No option or package would bring DWARF for these. */
static bool is_linker_stub(struct addr_location *al)
{
	struct symbol *sym = map__find_symbol(al->map, al->addr);

	return !sym || strstr(sym->name, "@plt");
}

static struct dwarf_params *reader__init(struct reader *r, struct perf_sample *sample,
					 struct evsel *evsel, struct thread *thread)
{
	enum sample_moment moment = perf_sample__moment(sample, evsel);
	struct dwarf_params *params = NULL;
	struct dso_args *args = NULL;
	struct addr_location al;
	u64 pc = 0, ip;

	nr_lookups++;

	addr_location__init(&al);
	if (thread__find_map(thread, sample->cpumode, sample->ip, &al))
		args = dso_args__findnew(al.map);
	if (args && args->reg_map) {
		pc = map__rip_2objdump(al.map, al.addr);
		params = dso_args__params(args, pc, moment == SAMPLE_MOMENT_AFTER);
	}
	if (args && !params && !(args->reg_map && is_linker_stub(&al)))
		args->nr_no_dwarf++;
	addr_location__exit(&al);
	if (!params)
		return NULL;

	*r = (struct reader){
		.ctx = {
			.reg = read_reg,
			.mem = read_mem,
			.cfa = &params->frame.cfa,
			.frame_base = &params->frame.base,
			.load_bias = sample->ip - pc,
			.addr_size = args->image->addr_size,
		},
		.sample = sample,
		.reg_map = args->reg_map,
		.regs = perf_sample__ip_regs(sample, evsel),
		.moment = moment,
	};
	/* The sample's address may have been corrected for skid, and its registers not. */
	if (r->regs && !perf_reg_value(&ip, r->regs, r->reg_map->ip) && ip != sample->ip)
		r->moment = SAMPLE_MOMENT_LATE;
	return params;
}

static struct sample_value reader__value(struct reader *r, const struct dwarf_param *param)
{
	struct sample_value value = { .kind = SAMPLE_VALUE_UNSUPPORTED };
	const char *name;
	u64 bits;
	int err;

	if (param->type == DWARF_PARAM_UNSUPPORTED)
		return value;

	r->lack = LACK_NOTHING;
	err = dwarf_param__read(param, &r->ctx, &bits);
	if (err) {
		nr_lacking[r->lack]++;
		value.kind = err == -ENODATA ? SAMPLE_VALUE_NOT_RECORDED :
			     err == -ESTALE ? SAMPLE_VALUE_LATE : SAMPLE_VALUE_OPTIMIZED_OUT;
		return value;
	}

	name = dwarf_param__enumerator(param, bits);
	if (!name && param->type == DWARF_PARAM_BOOL && bits <= 1)
		name = bits ? "true" : "false";
	if (name)
		return (struct sample_value){ .kind = SAMPLE_VALUE_NAME, .name = name };

	value = sample_value__integer(bits, param->type == DWARF_PARAM_SIGNED);
	if (param->type == DWARF_PARAM_POINTER)
		value.kind = SAMPLE_VALUE_HEX;
	else if (param->type == DWARF_PARAM_FLOAT)
		value.kind = param->size == 4 ? SAMPLE_VALUE_FLOAT : SAMPLE_VALUE_DOUBLE;
	return value;
}

struct sample_value perf_sample__arg(struct perf_sample *sample, struct evsel *evsel,
				     struct thread *thread, const char *function,
				     const char *name)
{
	struct reader r;
	struct dwarf_params *params = reader__init(&r, sample, evsel, thread);

	if (!params)
		return no_dwarf;

	for (unsigned int i = params->nr; i--;) {
		const struct dwarf_param *param = &params->param[i];

		if (!strcmp(param->name, name) && (!function || !strcmp(param->function, function)))
			return reader__value(&r, param);
	}
	return (struct sample_value){ .kind = SAMPLE_VALUE_NONE };
}

static int fprintf_name(char before, const char *name, FILE *fp)
{
	fputc(before, fp);
	return 1 + user_data__fputs(name, strlen(name), "", fp);
}

static int fprintf_value(const char *before, struct sample_value value, FILE *fp)
{
	char buf[SAMPLE_VALUE_LEN];

	sample_value__scnprintf(&value, buf, sizeof(buf));
	return fprintf(fp, "%s%s", before, buf);
}

int perf_sample__fprintf_args(struct perf_sample *sample, struct evsel *evsel,
			      struct thread *thread, FILE *fp)
{
	struct reader r;
	struct dwarf_params *params = reader__init(&r, sample, evsel, thread);
	int printed = 0;

	if (!params)
		return fprintf_value(" ", no_dwarf, fp);

	for (unsigned int i = 0; i < params->nr; i++) {
		const struct dwarf_param *param = &params->param[i];

		if (param->hidden)
			printed += fprintf_name(' ', param->function, fp);
		printed += fprintf_name(param->hidden ? '.' : ' ', param->name, fp);
		printed += fprintf_value("=", reader__value(&r, param), fp);
	}
	return printed;
}

static bool worth_a_warning(u64 count)
{
	return count && count * 100 >= nr_lookups * WARN_PERCENT;
}

static void explain_dso(struct strbuf *sb, const struct dso_args *args)
{
	char name[SAMPLE_VALUE_LEN];

	scnprintf_user_data_name(name, sizeof(name), "", dso__long_name(args->dso));
	if (args->image && !args->reg_map)
		strbuf_addf(sb, "%s: parameters can be read on x86 and arm64 only.\n", name);
	else if (dso__kernel(args->dso))
		strbuf_addf(sb, "%s has no DWARF.\n"
			    "  Install the kernel's debug package, or name a vmlinux with -k.\n",
			    name);
	else
		strbuf_addf(sb, "%s has no DWARF%s.\n"
			    "  Build with -g, or install its -dbg(sym) or -debuginfo package.\n",
			    name, args->image ? " for some of its code" : "");
}

void sample_args__warn(void)
{
	static const char * const advice[LACK_MAX] = {
		[LACK_REGS] =
			"Some parameters are in registers that the samples lack.\n"
			"  Record with -I.",
		[LACK_STACK] =
			"Some parameters are on the stack.\n"
			"  Record with --call-graph dwarf, or with a larger size for it.",
		[LACK_RED_ZONE] =
			"Some parameters are below the stack pointer, out of a dump's reach.\n"
			"  Record with --user-data 'redzone=-128(%sp):bytes[128]',\n"
			"  or build with -mno-red-zone.",
		[LACK_TIMELY_REGS] =
			"On this machine, the registers of a precise sample were read too late.\n"
			SAMPLE_VALUE_LATE_ADVICE,
		[LACK_TIMELY_MEMORY] =
			"Some parameters are in memory, which a precise event reads too late.\n"
			SAMPLE_VALUE_LATE_ADVICE,
	};
	struct strbuf sb = STRBUF_INIT;
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(dsos, entry, bucket) {
		struct dso_args *args = entry->pvalue;

		if (worth_a_warning(args->nr_no_dwarf))
			explain_dso(&sb, args);
		args->nr_no_dwarf = 0;
	}
	for (int lack = LACK_REGS; lack < LACK_MAX; lack++) {
		if (worth_a_warning(nr_lacking[lack]))
			strbuf_addf(&sb, "%s\n", advice[lack]);
	}
	if (sb.len)
		ui__warning("%s", sb.buf);
	strbuf_release(&sb);

	nr_lookups = 0;
	memset(nr_lacking, 0, sizeof(nr_lacking));
}

static void dso_args__delete(struct dso_args *args)
{
	struct hashmap_entry *entry;
	size_t bucket;

	for (size_t i = 0; i < ARRAY_SIZE(args->sites); i++) {
		struct hashmap *sites = &args->sites[i];

		hashmap__for_each_entry(sites, entry, bucket)
			dwarf_params__delete(entry->pvalue);
		hashmap__clear(sites);
	}
	dwarf_image__delete(args->image);
	dso__put(args->dso);
	free(args);
}

void sample_args__exit(void)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(dsos, entry, bucket)
		dso_args__delete(entry->pvalue);
	hashmap__clear(dsos);
}
