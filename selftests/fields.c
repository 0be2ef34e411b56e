// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "fields.h"
#include "util.h"

static void take_field(struct cursor *c, const struct perf_user_data_field *asked,
		       struct sample_field *field)
{
	const struct perf_user_data_result *res = &field->res;
	size_t size = (asked->size + 7) & ~7;

	field->data = take(c, size);
	memcpy(&field->res, take(c, sizeof(*res)), sizeof(*res));

	check(res->status <= PERF_USER_DATA_FAULT || res->status == PERF_USER_DATA_SKIPPED);
	check(!res->__reserved);
	check(res->copied <= asked->size && res->loads <= asked->nr_loads);
	check((__s64)res->addr >= 0);
	for (size_t i = res->copied; i < size; i++)
		check(!field->data[i]);

	if (asked->format == PERF_USER_DATA_STRING)
		check(!memchr(field->data, 0, res->copied));

	if (res->status == PERF_USER_DATA_OK) {
		check(res->loads == asked->nr_loads);
		check(res->copied == asked->size || asked->format != PERF_USER_DATA_BYTES);
	} else if (res->status != PERF_USER_DATA_FAULT) {
		check(!res->addr && !res->copied);
	}
}

struct cursor take_fields(const struct sample *s, struct sample_field *fields)
{
	const struct perf_user_data_field *asked = s->attr.sample_user_data;
	struct cursor c = s->rest;
	int i;

	for (i = 0; i < PERF_USER_DATA_MAX_FIELDS && asked[i].size; i++)
		take_field(&c, &asked[i], &fields[i]);

	/* A further entry of the attr, without a size, is for the caller to decode. */
	if (i == PERF_USER_DATA_MAX_FIELDS || !asked[i].base)
		take_end(&c);

	return c;
}

struct sample_field field_of(const struct sample *s, int i)
{
	struct sample_field fields[PERF_USER_DATA_MAX_FIELDS] = { };

	take_fields(s, fields);
	return fields[i];
}

long tls_offset(const void *addr)
{
	return (long)addr - (long)__builtin_thread_pointer();
}

long exe_offset(const void *addr)
{
	return (long)addr - proc_stat(getpid(), 26);
}

char *map_secret(void *addr)
{
	int fd = syscall(__NR_memfd_secret, 0);
	char *page;

	if (fd < 0)
		skip("memfd_secret: %m");

	check(!ftruncate(fd, getpagesize()));
	page = mmap(addr, getpagesize(), PROT_READ | PROT_WRITE,
		    MAP_SHARED | (addr ? MAP_FIXED : 0), fd, 0);
	check(page != MAP_FAILED);
	close(fd);
	touch(page);

	return page;
}

void enable_events(bool on)
{
	check(!prctl(on ? PR_TASK_PERF_EVENTS_ENABLE : PR_TASK_PERF_EVENTS_DISABLE));
}

char *sample_one_fault(void)
{
	char *page = absent_page();

	/* So that the calls below take no fault of their own. */
	enable_events(false);
	enable_events(true);
	touch(page);
	enable_events(false);
	return page;
}
