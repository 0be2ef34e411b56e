// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "arena.h"
#include "fields.h"
#include "random_attr.h"

/* Far from other mappings, which stray pointers should not find. */
#define ARENA		0x30000000UL

/* Present, PROT_NONE, never touched, or unmapped. */
static const char layout[] = "pppNppAppp-pp";

#define PAGES		(sizeof(layout) - 1)

static unsigned long page_size;

bool readable(unsigned long addr)
{
	return addr - ARENA < PAGES * page_size && layout[(addr - ARENA) / page_size] == 'p';
}

unsigned long untag(unsigned long addr)
{
#ifdef __aarch64__
	addr &= (long)(addr << 8) >> 8;
#endif
	return addr;
}

void map_arena(void)
{
	page_size = getpagesize();
	check(mmap((void *)ARENA, PAGES * page_size, PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == (void *)ARENA);

	for (int i = 0; i < PAGES; i++) {
		char *page = (char *)ARENA + i * page_size;

		for (int j = 0; layout[i] != 'A' && j < page_size; j++)
			page[j] = pick(256);

		if (layout[i] == 'N')
			check(!mprotect(page, page_size, PROT_NONE));
		if (layout[i] == '-')
			check(!munmap(page, page_size));
	}
}

unsigned long random_address(void)
{
	return ARENA + pick(PAGES) * page_size + (pick(2) ? pick(page_size) : pick(48) - 32);
}

void random_base(struct perf_user_data_field *field, const struct plant *plant,
		 unsigned long start)
{
	switch (pick(4)) {
	case 0:
		field->base = PERF_USER_DATA_BASE_ABS;
		field->offset = start;
		break;
	case 1:
		field->base = PERF_USER_DATA_BASE_TLS;
		field->offset = tls_offset((void *)start);
		break;
	case 2:
		field->base = PERF_USER_DATA_BASE_EXE;
		field->offset = exe_offset((void *)start);
		break;
	default:
		field->base = PERF_USER_DATA_BASE_REG;
		do {
			field->reg = pick(32);
		} while (!(PLANT_REGS & REG_BIT(field->reg)));
		field->offset = start - plant->reg[field->reg];
	}
}

void store(unsigned long addr, size_t size, unsigned long value)
{
	if (readable(addr) && readable(addr + size - 1))
		memcpy((void *)addr, &value, size);
}
