/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sampling the loop of plant_steps() with PEBS. The IP of a sample tells which value
 * each register must have.
 */
#ifndef _PERF_EVENTS_STEPS_H
#define _PERF_EVENTS_STEPS_H

#include "ring.h"

/* What a sample says of the loop. */
struct state {
	/* How many instructions of this turn have run. */
	int	steps;
	/* How many turns came before, or -1 until a register has told. */
	long	turn;
};

/* Make each register of the loop a pointer, or skip the test if there is no PEBS. */
void need_steps(void);
/* Open an event for next_step_sample(). */
void open_steps(struct ring *ring, struct perf_event_attr *attr);
/* Decode the next sample from the loop. Runs the loop if the ring has no such sample. */
void next_step_sample(struct ring *ring, struct sample *s, struct state *state);

/* Check the @value of a register. All registers of a sample must agree on the turn. */
void check_step_reg(struct state *state, int reg, __u64 value);
/* The same, given the 4 bytes that the register points to. */
void check_step_word(struct state *state, int reg, const void *word);

/* Returns how many interrupts it takes for 100 samples. */
unsigned long interrupts_for(struct perf_event_attr *attr);

#endif /* _PERF_EVENTS_STEPS_H */
