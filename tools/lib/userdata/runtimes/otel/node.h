/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* In Node.js, the record of the running span is in a Map of V8. */
#ifndef __USERDATA_RUNTIMES_OTEL_NODE_H
#define __USERDATA_RUNTIMES_OTEL_NODE_H

#include "decode/decoder.h"

struct otel_context;
struct preset;

/* A Map's entries follow its buckets, so they are read once each for 2, 4 and 8 buckets. */
#define NODE_NR_SIZES	3

/* These two enums are in stored schemas. Each number of buckets has the following slots. */
enum {
	NODE_KEY,
	NODE_RECORD,
	NODE_SIZE_SLOTS,
};

enum node_slot {
	/* These have the Map, the value that stands for no Map, and the writer's key. */
	NODE_MAP,
	NODE_UNDEFINED,
	NODE_OWN_KEY,
	NODE_BUCKETS,
	NODE_SIZES,
};

extern const struct decoder node_decoder;

/* Add the record that @preset->symbol, which is otel_thread_ctx_nodejs_v1, leads to. */
int otel_node__add(struct preset *preset, const struct otel_context *context);

#endif /* __USERDATA_RUNTIMES_OTEL_NODE_H */
