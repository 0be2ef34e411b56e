/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_PLAIN_CHAIN_H
#define __PERF_USER_DATA_REPORT_PLAIN_CHAIN_H

#include <stdbool.h>
#include <linux/bits.h>

#include "util/strbuf.h"
#include "user-data/report/symbol-file.h"

struct callchain_cursor;
struct perf_sample;
struct thread;

/* Where each process seems to map the symbols. No real mapping has such an address. */
#define PLAIN_CHAIN_START	BIT_ULL(56)
#define PLAIN_CHAIN_LEN		BIT_ULL(36)

/**
 * struct plain_chains - what turns interpreters' stacks into call chains of addresses
 * @symbols: the names of those addresses
 * @addresses: pointers to the frames that have been seen, each with its address as its extra
 * @chain: room for one chain
 */
struct plain_chains {
	struct symbol_file	symbols;
	struct user_data_table	addresses;
	struct strbuf		chain;
};

/* @chains must be zeroed. This creates the file for the symbols at @path. */
int plain_chains__init(struct plain_chains *chains, const char *path);

/*
 * @cursor has the frames of @sample. If some are an interpreter's, give @sample a call chain of
 * all of them, which is valid until the next call, and return 1. Otherwise, return 0 or an error.
 */
int plain_chains__convert(struct plain_chains *chains, struct callchain_cursor *cursor,
			  struct perf_sample *sample);
/* Returns true once for each program that @thread runs: the symbols must then be mapped. */
bool plain_chains__need_mapping(struct thread *thread);
void plain_chains__exit(struct plain_chains *chains);

#endif /* __PERF_USER_DATA_REPORT_PLAIN_CHAIN_H */
