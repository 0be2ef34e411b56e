// SPDX-License-Identifier: GPL-2.0
/* The sort keys reg:REGISTER[:TYPE] and arg:[FUNCTION.]PARAMETER. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/perf_regs.h"
#include "util/strbuf.h"
#include "value-profile/args.h"
#include "value-profile/moment.h"
#include "value-profile/sort-key.h"

#define PREFIX_LEN	4	/* of "reg:" and of "arg:" */

/**
 * struct key - one sort key
 * @text: The key as the user has typed it.
 * @words: A copy of what follows the prefix, which @function and @name point into.
 * @function: The function that a parameter has to belong to, or NULL.
 * @name: The register or parameter.
 * @is_arg: The key is a parameter, and not a register.
 * @checked: The key has been looked up in the events.
 * @used: The key has been read in some sample.
 * @late: The register was read too late in some sample.
 * @reg: A register's perf number, or negative.
 * @size: How many of the register's low bytes are shown.
 * @format: 'x', 'u' or 's'.
 */
struct key {
	const char *text;
	char *words;
	const char *function, *name;
	bool is_arg, checked, used, late;
	int reg;
	unsigned int size;
	char format;
};

static bool regs_claims(const char *tok, struct evlist *evlist __maybe_unused,
			bool last_resort __maybe_unused)
{
	return !strncasecmp(tok, "reg:", PREFIX_LEN) || !strncasecmp(tok, "arg:", PREFIX_LEN);
}

static int key__parse_type(struct key *key, const char *type)
{
	static const char * const bits[] = { "8", "16", "32", "64" };

	key->format = tolower(*type);
	for (size_t i = 0; *type && strchr("usx", key->format) && i < ARRAY_SIZE(bits); i++) {
		if (!strcmp(type + 1, bits[i])) {
			key->size = 1 << i;
			return 0;
		}
	}
	ui__error("%s: the type has to be u, s or x followed by 8, 16, 32 or 64.\n", key->text);
	return -EINVAL;
}

static int key__parse(struct key *key)
{
	char *sep = strrchr(key->words, key->is_arg ? '.' : ':');

	key->name = key->words;
	if (sep)
		*sep++ = '\0';
	if (sep && key->is_arg) {
		key->function = key->words;
		key->name = sep;
	}

	if (!*key->name) {
		ui__error("%s needs a name, with no space before it, as in %s.\n",
			  key->text, key->is_arg ? "arg:size" : "reg:dx");
		return -EINVAL;
	}
	if (key->is_arg)
		return sample_args__check_support();
	return sep ? key__parse_type(key, sep) : 0;
}

static int regs_init(struct user_data_column *column)
{
	struct key *key = malloc(sizeof(*key));

	if (!key)
		return -ENOMEM;

	*key = (struct key){
		.text	= column->name,
		.words	= strdup(column->name + PREFIX_LEN),
		.is_arg	= tolower(*column->name) == 'a',
		.size	= 8,
		.format	= 'x',
	};
	column->priv = key;
	return key->words ? key__parse(key) : -ENOMEM;
}

static void regs_exit(struct user_data_column *column)
{
	struct key *key = column->priv;

	if (key)
		free(key->words);
	zfree(&column->priv);
	/* Columns are deleted all together, so no other needs what was read from DWARF. */
	sample_args__exit();
}

static void report_unknown_reg(const struct key *key, struct evsel *evsel, u64 sampled)
{
	struct strbuf sb = STRBUF_INIT;

	for (int id = 0; id < 64; id++) {
		if (sampled & (1ULL << id))
			strbuf_addf(&sb, " %s", evsel__reg_name(evsel, id));
	}
	ui__error("%s: no such register. The samples have:%s\n", key->text, sb.buf);
	strbuf_release(&sb);
}

static int key__check(struct key *key, struct evsel *evsel, u64 sampled)
{
	unsigned int size;

	key->reg = -ENOENT;
	if (!sampled) {
		ui__error("%s needs registers, which the samples lack: record with -I.\n",
			  key->text);
		return -EINVAL;
	}
	if (key->is_arg)
		return 0;

	key->reg = evsel__find_reg(evsel, key->name, &size);
	if (key->reg < 0) {
		report_unknown_reg(key, evsel, sampled);
		return -EINVAL;
	}
	key->size = min(key->size, size);
	if (!(sampled & (1ULL << key->reg))) {
		ui__error("%s is not in the samples: record with -I, or --intr-regs=%s.\n",
			  key->text, evsel__reg_name(evsel, key->reg));
		return -EINVAL;
	}
	return 0;
}

static int regs_check(struct user_data_column *column, struct evlist *evlist)
{
	struct evsel *evsel, *any = NULL;
	struct key *key = column->priv;
	u64 sampled = 0;

	evlist__for_each_entry(evlist, evsel) {
		sampled |= evsel__sampled_regs(evsel);
		any = evsel;
	}
	key->checked = any;
	return any ? key__check(key, any, sampled) : 0;
}

static struct sample_value key__reg_value(struct key *key, struct perf_sample *sample,
					  struct evsel *evsel)
{
	struct regs_dump *regs = perf_sample__ip_regs(sample, evsel);
	unsigned int shift = 64 - 8 * key->size;
	u64 val;

	if (!regs || perf_reg_value(&val, regs, key->reg)) {
		/* In user mode, the user registers can have one that the interrupt's lack. */
		regs = perf_sample__regs(sample, /*intr=*/false);
		if (sample->cpumode != PERF_RECORD_MISC_USER || !regs ||
		    perf_reg_value(&val, regs, key->reg))
			return (struct sample_value){ .kind = SAMPLE_VALUE_NOT_RECORDED };
	}

	if (perf_sample__moment(sample, evsel) == SAMPLE_MOMENT_LATE) {
		key->late = true;
		return (struct sample_value){ .kind = SAMPLE_VALUE_LATE };
	}

	if (regs->abi == PERF_SAMPLE_REGS_ABI_32)
		shift = max(shift, 32U);
	val <<= shift;
	if (key->format == 's')
		return sample_value__integer((s64)val >> shift, /*is_signed=*/true);
	return (struct sample_value){
		.kind = key->format == 'u' ? SAMPLE_VALUE_DECIMAL : SAMPLE_VALUE_HEX,
		.bits = val >> shift,
	};
}

static void regs_read(struct user_data_column *column, struct evsel *evsel,
		      struct perf_sample *sample, struct thread *thread,
		      struct user_data_cell *cell)
{
	struct key *key = column->priv;
	struct sample_value value;

	if (!key->checked)
		regs_check(column, evsel->evlist);

	if (key->is_arg)
		value = perf_sample__arg(sample, evsel, thread, key->function, key->name);
	else
		value = key__reg_value(key, sample, evsel);

	key->used = true;
	column->seen |= value.kind > SAMPLE_VALUE_NO_DWARF;
	cell->type = value.kind;
	cell->num = value.bits;
}

static struct sample_value value_of(const struct user_data_cell *cell)
{
	return (struct sample_value){ .kind = cell->type, .bits = cell->num };
}

static int regs_cmp(const struct user_data_cell *a, const struct user_data_cell *b)
{
	struct sample_value value_a = value_of(a), value_b = value_of(b);

	return sample_value__cmp(&value_a, &value_b);
}

static size_t regs_text(const struct user_data_cell *cell, char text[USERDATA_TEXT_SIZE])
{
	struct sample_value value = value_of(cell);

	return sample_value__scnprintf(&value, text, SAMPLE_VALUE_LEN);
}

static void regs_warn(struct user_data_column *column, struct evlist *evlist __maybe_unused)
{
	struct key *key = column->priv;

	sample_args__warn();
	if (key->used && !column->seen)
		ui__warning("%s: no sampled function is known to have this parameter.\n"
			    "  'perf script -F ip,sym,args' lists them.\n", key->text);
	if (key->late)
		ui__warning("%s: on this machine, a precise event reads registers too late.\n"
			    SAMPLE_VALUE_LATE_ADVICE "\n", key->text);
}

const struct user_data_key_kind user_data_key__regs = {
	.claims		= regs_claims,
	.init		= regs_init,
	.exit		= regs_exit,
	.check		= regs_check,
	.read		= regs_read,
	.cmp		= regs_cmp,
	.text		= regs_text,
	.ellipsis	= "",
	.warn		= regs_warn,
};
