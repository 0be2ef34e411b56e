/* SPDX-License-Identifier: GPL-2.0 */
/* Samples that can land anywhere, even where interrupts are masked. */
#ifndef _PERF_EVENTS_NMI_H
#define _PERF_EVENTS_NMI_H

#include <linux/perf_event.h>
#include <sys/types.h>

/*
 * Make @attr sample in NMIs on CPU 0, or skip the test.
 *
 * They come from the cycle counter: always on x86, and on arm64 with
 * irqchip.gicv3_pseudo_nmi=1; without that they are ordinary interrupts. An x86
 * guest that has no PMU can instead have its host raise an NMI for each byte
 * written to the file named by $PERF_NMI_TRIGGER. @attr then becomes the
 * nmi_handler tracepoint, whose PERF_SAMPLE_REGS_INTR are the handler's own.
 */
void use_nmis(struct perf_event_attr *attr);

/* Call between reads of the ring: asks for the next NMIs, and waits a little. */
void await_nmis(void);

#endif /* _PERF_EVENTS_NMI_H */
