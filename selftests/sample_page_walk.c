// SPDX-License-Identifier: GPL-2.0
/*
 * On arm64, a sample can walk the page table while the code that it has interrupted is
 * writing a contiguous range. A walker that waits for that writer hangs its CPU.
 */

#include <sys/mman.h>

#include "../kselftest_harness.h"
#include "mthp.h"
#include "ring.h"
#include "util.h"

#define TIMEOUT		600

FIXTURE(large_folio)
{
	struct mthp_settings	old;
};

FIXTURE_SETUP(large_folio)
{
	if (!mthp_enable(&self->old))
		SKIP(return, "needs root and transparent huge pages of 64 KiB");
}

FIXTURE_TEARDOWN_PARENT(large_folio)
{
	mthp_restore(&self->old);
}

static unsigned long kernel_symbol(const char *wanted)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	unsigned long addr;
	char name[512];

	while (file && fscanf(file, "%lx %*c %511s%*[^\n]", &addr, name) == 2) {
		if (addr && !strcmp(name, wanted))
			return addr;
	}

	skip("needs the address of %s", wanted);
}

/*
 * Each way, contpte_convert() clears all entries and sets them again. So whichever
 * entry a sample looks at is at some time contiguous while another is missing.
 */
static void unfold_and_fold(char *mem)
{
	char *last = mem + MTHP_SIZE - getpagesize();

	touch(mem);
	/* A reader stops at the first entry that is both young and dirty. */
	check(!madvise(mem, MTHP_SIZE, MADV_COLD));

	for (int i = 0; i < 10; i++) {
		check(!mprotect(last, getpagesize(), PROT_READ));
		check(!mprotect(last, getpagesize(), PROT_READ | PROT_WRITE));
	}
}

/*
 * The size of the page at a kernel IP is looked up in the task's page table,
 * which ignores the upper bits. Put the folio where the writer's IP leads.
 */
TEST_F_TIMEOUT(large_folio, code_page_size, TIMEOUT)
{
	struct perf_event_attr attr = { CPU_CLOCK, .sample_type = PERF_SAMPLE_CODE_PAGE_SIZE };
	/* The stack is at the top of the address space. */
	unsigned long mask = ~0UL >> __builtin_clzl((unsigned long)&attr);
	unsigned long alias = kernel_symbol("contpte_convert") & mask & -MTHP_SIZE;

	mthp_sample_writer(&attr, unfold_and_fold, mthp_map((void *)alias, MAP_PRIVATE), NULL);
}

TEST_HARNESS_MAIN
