// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>

#include "pebs.h"
#include "plant.h"
#include "steps.h"
#include "util.h"

#define MAX_ROUNDS	1000
#define TURNS		4096

/* The registers point into this, and each word holds its own index. */
static __u32 words[32 * 64 + TURNS + 1];
static struct plant plant;

void need_steps(void)
{
	need_pebs();
	for (int i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = i;
	for (int reg = 0; reg < ARRAY_SIZE(plant.reg); reg++)
		plant.reg[reg] = (unsigned long)&words[reg * 64];
}

/* Returns false for a sample from outside the loop. */
static bool find_state(const struct sample *s, struct state *state)
{
	for (int i = 0; i < PLANT_STEPS; i++) {
		if (s->ip == (unsigned long)plant_steps_ip + plant_step_offset[i]) {
			/* An IP that is not exact is that of the next instruction. */
			*state = (struct state){ i + is_exact(s), -1 };
			return true;
		}
	}

	return false;
}

void check_step_reg(struct state *state, int reg, __u64 value)
{
	bool xmm = reg >= PERF_REG_X86_XMM0;
	int step = xmm ? __builtin_popcountll(PLANT_REGS) + (reg - PERF_REG_X86_XMM0) / 2 :
			 __builtin_popcountll(PLANT_REGS & (REG_BIT(reg) - 1));
	__u64 first = plant.reg[xmm ? reg - PERF_REG_X86_XMM0 : reg] + 4 * (step < state->steps);

	if (state->turn < 0)
		state->turn = (value - first) / 4 % TURNS;

	if (value != first + 4 * state->turn)
		fail("register %d is %#llx after %d steps, not %#llx", reg, value, state->steps,
		     first + 4 * state->turn);
}

void check_step_word(struct state *state, int reg, const void *word)
{
	check_step_reg(state, reg, (unsigned long)&words[*(const __u32 *)word]);
}

void open_steps(struct ring *ring, struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_IP;
	attr->exclude_kernel = 1;
	attr->disabled = 1;
	lower_precision(attr);
	ring_open(ring, attr, 0, -1);
}

void next_step_sample(struct ring *ring, struct sample *s, struct state *state)
{
	for (int round = 0; round < MAX_ROUNDS; round++) {
		while (ring_next(ring, s)) {
			if (!find_state(s, state))
				continue;

			check(is_exact(s) == (ring->attr.precise_ip > 1));
			return;
		}

		check(!ioctl(ring->fd, PERF_EVENT_IOC_ENABLE, 0));
		plant_steps(&plant, TURNS);
		ring_stop(ring);
	}

	fail("no sample from the loop");
}

/* The PMU interrupts that CPU 0 has had. */
static unsigned long count_interrupts(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	unsigned long count;
	char word[64];

	check(file);
	do {
		check(fscanf(file, "%63s", word) == 1);
	} while (strcmp(word, "PMI:"));
	check(fscanf(file, "%lu", &count) == 1);
	fclose(file);

	return count;
}

unsigned long interrupts_for(struct perf_event_attr *attr)
{
	unsigned long before = count_interrupts();
	int samples = 0;
	struct ring ring;
	struct sample s;

	attr->exclude_kernel = 1;
	ring_open(&ring, attr, 0, -1);
	for (int i = 0; i < 50 * attr->sample_period / (TURNS * PLANT_STEPS); i++)
		plant_steps(&plant, TURNS);
	ring_stop(&ring);

	while (ring_next(&ring, &s))
		samples++;
	check(samples);
	ring_close(&ring);

	return (count_interrupts() - before) * 100 / samples;
}
