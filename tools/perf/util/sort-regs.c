// SPDX-License-Identifier: GPL-2.0
/* The sort keys reg:REGISTER[:TYPE] and arg:[FUNCTION.]PARAMETER. */
#include "sort-regs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "hashmap.h"
#include "hist.h"
#include "perf_regs.h"
#include "sample-args.h"
#include "strbuf.h"

#define PREFIX_LEN	4	/* of "reg:" and of "arg:" */

static_assert(HISTC_REG_VALUE_LAST - HISTC_REG_VALUE + 1 == SORT_REGS_MAX_KEYS, "a column per key");

/**
 * struct key - one sort key
 * @text: As typed.
 * @words: A copy that @function and @name point into.
 * @function: The function that a parameter has to belong to, or NULL.
 * @name: The register or parameter.
 * @is_arg: It is a parameter.
 * @in_scope: Some sample's function had it.
 * @reg: A register's perf number, or negative.
 * @size: How many of its low bytes count.
 * @format: 'x', 'u' or 's'.
 */
struct key {
	char *text, *words;
	const char *function, *name;
	bool is_arg, in_scope;
	int reg;
	unsigned int size;
	char format;
};

static struct key keys[SORT_REGS_MAX_KEYS];
static int nr_keys;
static bool checked;

static size_t values__hash(long key, void *ctx __maybe_unused)
{
	const struct sample_value *values = (const void *)key;
	u64 hash = 0;

	for (int i = 0; i < nr_keys; i++)
		hash = hash * 1000003 + (values[i].bits ^ values[i].kind);
	return hash;
}

static bool values__equal(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct sample_value *a = (const void *)key_a, *b = (const void *)key_b;

	for (int i = 0; i < nr_keys; i++) {
		if (a[i].kind != b[i].kind || a[i].bits != b[i].bits)
			return false;
	}
	return true;
}

/* Each combination of values once, so that entries can share it and need not own it. */
static struct hashmap * const combinations = &(struct hashmap){
	.hash_fn = values__hash,
	.equal_fn = values__equal,
};

static const struct sample_value *entry_value(struct hist_entry *he, int index)
{
	static const struct sample_value none;

	return he->reg_values ? &he->reg_values[index] : &none;
}

static int64_t entry_cmp(struct hist_entry *left, struct hist_entry *right, int index)
{
	return sample_value__cmp(entry_value(right, index), entry_value(left, index));
}

static int entry_snprintf(struct hist_entry *he, int index, char *bf, size_t size,
			  unsigned int width)
{
	char text[SAMPLE_VALUE_LEN];

	sample_value__scnprintf(entry_value(he, index), text, sizeof(text));
	return scnprintf(bf, size, "%-*.*s", width, width, text);
}

/* A sort_entry's methods are not told which one they belong to. */
#define DEFINE_METHODS(n)								\
static int64_t cmp_##n(struct hist_entry *left, struct hist_entry *right)		\
{											\
	return entry_cmp(left, right, n);						\
}											\
static int snprintf_##n(struct hist_entry *he, char *bf, size_t size, unsigned int width) \
{											\
	return entry_snprintf(he, n, bf, size, width);					\
}

#define SORT_ENTRY(n) { .se_cmp = cmp_##n, .se_snprintf = snprintf_##n }

DEFINE_METHODS(0)
DEFINE_METHODS(1)
DEFINE_METHODS(2)
DEFINE_METHODS(3)
DEFINE_METHODS(4)
DEFINE_METHODS(5)
DEFINE_METHODS(6)
DEFINE_METHODS(7)

struct sort_entry sort_regs[SORT_REGS_MAX_KEYS] = {
	SORT_ENTRY(0), SORT_ENTRY(1), SORT_ENTRY(2), SORT_ENTRY(3),
	SORT_ENTRY(4), SORT_ENTRY(5), SORT_ENTRY(6), SORT_ENTRY(7),
};

void sort_regs__calc_col_len(struct hists *hists, struct hist_entry *he)
{
	char text[SAMPLE_VALUE_LEN];

	for (int i = 0; i < nr_keys; i++) {
		hists__new_col_len(hists, HISTC_REG_VALUE + i, strlen(keys[i].text));
		hists__new_col_len(hists, HISTC_REG_VALUE + i,
				   sample_value__scnprintf(entry_value(he, i), text, sizeof(text)));
	}
}

bool sort_regs__is_key(const char *tok)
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

static void key__exit(struct key *key)
{
	free(key->text);
	free(key->words);
}

int sort_regs__add_key(const char *tok)
{
	struct key key = { .is_arg = tolower(*tok) == 'a', .size = 8, .format = 'x' };
	int err;

	for (int i = 0; i < nr_keys; i++) {
		if (!strcmp(keys[i].text, tok))
			return i;
	}
	if (nr_keys == SORT_REGS_MAX_KEYS) {
		ui__error("There can be at most %d reg: and arg: keys.\n", SORT_REGS_MAX_KEYS);
		return -EINVAL;
	}

	key.text = strdup(tok);
	key.words = strdup(tok + PREFIX_LEN);
	err = key.text && key.words ? key__parse(&key) : -ENOMEM;
	if (err) {
		key__exit(&key);
		return err;
	}
	keys[nr_keys] = key;
	sort_regs[nr_keys].se_header = key.text;
	sort_regs[nr_keys].se_width_idx = HISTC_REG_VALUE + nr_keys;
	return nr_keys++;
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

int sort_regs__check(struct evlist *evlist)
{
	struct evsel *evsel, *any = NULL;
	u64 sampled = 0;
	int err = 0;

	evlist__for_each_entry(evlist, evsel) {
		sampled |= evsel__sampled_regs(evsel);
		any = evsel;
	}
	checked = any;
	for (int i = 0; any && i < nr_keys; i++)
		err = key__check(&keys[i], any, sampled) ?: err;
	return err;
}

static struct sample_value key__reg_value(const struct key *key, struct perf_sample *sample,
					  struct evsel *evsel)
{
	struct regs_dump *regs = perf_sample__ip_regs(sample, evsel);
	unsigned int shift = 64 - 8 * key->size;
	u64 val;

	if (!regs || perf_reg_value(&val, regs, key->reg)) {
		/* The two sets of a user-mode sample need not have the same registers. */
		regs = perf_sample__regs(sample, /*intr=*/false);
		if (sample->cpumode != PERF_RECORD_MISC_USER || !regs ||
		    perf_reg_value(&val, regs, key->reg))
			return (struct sample_value){ .kind = SAMPLE_VALUE_NOT_RECORDED };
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

const struct sample_value *sort_regs__values(struct hists *hists, struct perf_sample *sample,
					     struct thread *thread)
{
	struct sample_value values[SORT_REGS_MAX_KEYS], *shared;
	struct evsel *evsel;

	if (!nr_keys)
		return NULL;

	evsel = hists_to_evsel(hists);
	if (!checked)
		sort_regs__check(evsel->evlist);

	for (int i = 0; i < nr_keys; i++) {
		struct key *key = &keys[i];

		if (key->is_arg)
			values[i] = perf_sample__arg(sample, evsel, thread, key->function,
						     key->name);
		else
			values[i] = key__reg_value(key, sample, evsel);
		key->in_scope |= values[i].kind > SAMPLE_VALUE_NO_DWARF;
	}

	if (hashmap__find(combinations, &values[0], &shared))
		return shared;
	shared = memdup(values, nr_keys * sizeof(*values));
	if (shared && hashmap__add(combinations, shared, shared)) {
		free(shared);
		return NULL;
	}
	return shared;
}

void sort_regs__warn(void)
{
	sample_args__warn();
	for (int i = 0; i < nr_keys && hashmap__size(combinations); i++) {
		if (!keys[i].in_scope)
			ui__warning("%s: no sampled function is known to have this parameter.\n"
				    "  'perf script -F ip,sym,args' lists them.\n",
				    keys[i].text);
	}
}

void sort_regs__exit(void)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(combinations, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(combinations);
	while (nr_keys)
		key__exit(&keys[--nr_keys]);
	checked = false;
	sample_args__exit();
}
