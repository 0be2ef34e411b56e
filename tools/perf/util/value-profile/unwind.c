// SPDX-License-Identifier: GPL-2.0
/*
 * Unwind a precise x86 sample. Its registers can be those after the instruction at
 * its address, so they are first brought into line with that address. Its stack was
 * copied later still, so the chain ends before a caller that cannot have made the
 * call. A wrong caller that could have made it goes unnoticed.
 */
#include "value-profile/unwind.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/intel-pt-decoder/intel-pt-insn-decoder.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/perf_regs.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "value-profile/moment.h"

#define CALL_REL32	0xe8
#define CALL_REL32_SIZE	5
/* A longer function is taken to have a tail call. */
#define MAX_FUNCTION	2048

struct chain {
	struct unwind_entry *entries;
	int nr;
};

static int chain__add(struct unwind_entry *entry, void *arg)
{
	struct chain *chain = arg;
	struct unwind_entry *entries = reallocarray(chain->entries, chain->nr + 1, sizeof(*entry));

	if (!entries)
		return -ENOMEM;

	chain->entries = entries;
	entries[chain->nr] = *entry;
	map_symbol__copy(&entries[chain->nr++].ms, &entry->ms);
	return 0;
}

/* Returns the frame that is @depth calls away from the sampled one. */
static struct unwind_entry *chain__at(struct chain *chain, int depth)
{
	int index = callchain_param.order == ORDER_CALLER ? chain->nr - 1 - depth : depth;

	return &chain->entries[index];
}

static int read_code(struct thread *thread, u64 ip, void *buf, int size, bool *is_64_bit)
{
	return thread__memcpy(thread, maps__machine(thread__maps(thread)), buf, ip, size,
			      is_64_bit);
}

/* Can the function of @size bytes at @start go on in another, other than by a call? */
static bool may_jump_out(struct thread *thread, u64 start, u64 size)
{
	struct intel_pt_insn insn = { .op = INTEL_PT_OP_OTHER };
	u8 code[MAX_FUNCTION];
	bool is_64_bit;

	if (size > sizeof(code) || read_code(thread, start, code, size, &is_64_bit) != (int)size)
		return true;

	for (u64 pos = 0; pos < size; pos += insn.length) {
		u64 target;

		if (intel_pt_get_insn(code + pos, size - pos, is_64_bit, &insn))
			return true;

		target = pos + insn.length + insn.rel;
		if (insn.op == INTEL_PT_OP_JMP || insn.op == INTEL_PT_OP_JCC) {
			if (insn.branch == INTEL_PT_BR_INDIRECT || target >= size)
				return true;
		} else if (insn.op == INTEL_PT_OP_CALL && insn.rel && target && target < size) {
			/* A retpoline calls into itself, and returns to somewhere else. */
			return true;
		}
	}

	/* Assembly can run on into the next function. */
	return insn.op != INTEL_PT_OP_RET && insn.op != INTEL_PT_OP_JMP &&
	       insn.op != INTEL_PT_OP_CALL;
}

/* Can @caller have called @callee? With @direct, only a call whose target is known counts. */
static bool may_have_called(struct thread *thread, const struct unwind_entry *caller,
			    const struct unwind_entry *callee, bool direct)
{
	/* The address of a caller is the last byte of its call. */
	u64 after = caller->ip + 1, start;
	struct map *map = caller->ms.map;
	u8 code[CALL_REL32_SIZE];
	struct intel_pt_insn call;
	struct symbol *target;
	bool is_64_bit;

	if (!map)
		return false;
	if (read_code(thread, after - sizeof(code), code, sizeof(code), &is_64_bit) !=
	    sizeof(code) || *code != CALL_REL32 ||
	    intel_pt_get_insn(code, sizeof(code), is_64_bit, &call))
		return !direct;

	start = after + call.rel;
	target = map__find_symbol(map, map__map_ip(map, start));
	if (!target || target->start != map__map_ip(map, start))
		return true;

	return callee->ip - start < target->end - target->start ||
	       may_jump_out(thread, start, target->end - target->start);
}

static void add_to_reg(struct regs_dump *regs, int id, u64 amount)
{
	if (regs->mask & (1ULL << id))
		regs->regs[hweight64(regs->mask & ((1ULL << id) - 1))] += amount;
	regs->cache_mask = 0;
}

/*
 * The registers of @sample are those after the instruction at its address. Adjust them so
 * that the stack pointer and the instruction pointer are from the same side of that
 * instruction. Returns false if the callers cannot be found.
 */
static bool settle_regs(struct perf_sample *sample, struct thread *thread)
{
	struct stack_dump *stack = &sample->user_stack;
	struct intel_pt_insn insn;
	u8 code[sizeof(insn.buf)];
	bool is_64_bit;
	int size;

	/* Code that is in no file has no call frame information either. */
	size = read_code(thread, sample->ip, code, sizeof(code), &is_64_bit);
	if (size <= 0 || intel_pt_get_insn(code, size, is_64_bit, &insn))
		return true;

	/* The return address is now below the stack pointer, and so not in the dump. */
	if (insn.op == INTEL_PT_OP_RET)
		return false;

	if (insn.op == INTEL_PT_OP_CALL) {
		u64 pushed = min_t(u64, stack->size, (is_64_bit ? 8 : 4));

		add_to_reg(sample->user_regs, __perf_reg_sp_x86(), pushed);
		stack->data += pushed;
		stack->size -= pushed;
	} else if (insn.op != INTEL_PT_OP_JMP && insn.op != INTEL_PT_OP_JCC) {
		add_to_reg(sample->user_regs, __perf_reg_ip_x86(), insn.length);
	}
	return true;
}

/* The first frame is the sampled instruction, wherever the unwinder had to start. */
static void move_entry(struct unwind_entry *entry, struct thread *thread, u64 ip)
{
	struct addr_location al;

	addr_location__init(&al);
	entry->ip = ip;
	entry->ms.sym = thread__find_symbol(thread, PERF_RECORD_MISC_USER, ip, &al);
	addr_location__exit(&al);
}

static int unwind_precise(struct perf_sample *sample, enum sample_moment moment,
			  struct thread *thread, int max_stack, unwind_entry_cb_t cb, void *arg)
{
	struct regs_dump regs = *sample->user_regs;
	u64 values[PERF_SAMPLE_REGS_CACHE_SIZE], ip;
	struct perf_sample copy = *sample;
	struct chain chain = { };
	int err, depth = 1;
	bool at_sample;

	regs.regs = memcpy(values, regs.regs, hweight64(regs.mask) * sizeof(*values));
	copy.user_regs = &regs;

	/* Registers with another address are from an entry to the kernel, and need no change. */
	at_sample = !perf_reg_value(&ip, &regs, __perf_reg_ip_x86()) && ip == sample->ip;
	if (at_sample && moment == SAMPLE_MOMENT_AFTER && !settle_regs(&copy, thread))
		max_stack = 1;

	err = unwind__get_entries(chain__add, &chain, thread, &copy, max_stack,
				  /*best_effort=*/false);
	if (!err && chain.nr) {
		if (at_sample)
			move_entry(chain__at(&chain, 0), thread, sample->ip);

		for (; depth < chain.nr; depth++) {
			/* A late stack pointer can be that of any function. */
			bool direct = depth == 1 && at_sample && moment == SAMPLE_MOMENT_LATE;

			if (!may_have_called(thread, chain__at(&chain, depth),
					     chain__at(&chain, depth - 1), direct))
				break;
		}

		for (int i = 0; !err && i < depth; i++) {
			bool outermost_first = callchain_param.order == ORDER_CALLER;

			err = cb(chain__at(&chain, outermost_first ? depth - 1 - i : i), arg);
		}
	}

	while (chain.nr)
		map_symbol__exit(&chain.entries[--chain.nr].ms);
	free(chain.entries);
	return err;
}

int perf_sample__unwind(struct perf_sample *sample, struct evsel *evsel, struct thread *thread,
			int max_stack, unwind_entry_cb_t cb, void *arg)
{
	enum sample_moment moment = perf_sample__moment(sample, evsel);

	if (moment != SAMPLE_MOMENT_INTERRUPT)
		return unwind_precise(sample, moment, thread, max_stack, cb, arg);
	return unwind__get_entries(cb, arg, thread, sample, max_stack, /*best_effort=*/false);
}
