/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SORT_REGS_H
#define __PERF_SORT_REGS_H

#include <stdbool.h>

#include "sort.h"

struct evlist;
struct hist_entry;
struct hists;
struct perf_sample;
struct sample_value;
struct thread;

/* How many different reg: and arg: keys one report can have. */
#define SORT_REGS_MAX_KEYS 8

extern struct sort_entry sort_regs[SORT_REGS_MAX_KEYS];

bool sort_regs__is_key(const char *tok);
/* Returns the key's index in sort_regs[], or -EINVAL after a message. */
int sort_regs__add_key(const char *tok);
/* Fails, with a message, if the events lack the registers that the keys need. */
int sort_regs__check(struct evlist *evlist);

/* The sample's value for each key, valid until sort_regs__exit(). NULL without keys. */
const struct sample_value *sort_regs__values(struct hists *hists, struct perf_sample *sample,
					     struct thread *thread);
void sort_regs__calc_col_len(struct hists *hists, struct hist_entry *he);

/* After the last sample: say why values are missing. */
void sort_regs__warn(void);
void sort_regs__exit(void);

#endif /* __PERF_SORT_REGS_H */
