// SPDX-License-Identifier: GPL-2.0
/* Texts, enums, numbers and casts, with one sample when all are set. */
#include <stdint.h>
#include <string.h>

#include "mark.h"
#include "types.h"

#ifndef SIGN
#define SIGN signed
#endif

enum phase { IDLE, PARSE, EXEC, RUN = EXEC, FAILED = -1 };

struct conn {
	long		id;
	enum phase	phase : 4;
	char		*path;
	int		path_len;
	char		*agent;
	size_t		len;
};

typedef struct conn conn_t;

struct { size_t len; unsigned char *data; } length_first;
struct { const char *ptr; uint16_t length; } pointer_first;
struct { size_t alloc, len; char *buf; } growing;
struct { char *buf; size_t size; } buffer;
struct { void *iov_base; size_t iov_len; } vector;
struct { const char *str; int len; } negative;
struct { const char *name; size_t size; } file;
struct { const char *name; int id; } user;
struct { const char *key; size_t key_size; } keyed;
struct { int counter; } wrapped;

__thread enum phase phase, unnamed;
__thread SIGN int delta = -1;
__thread void *opaque;
uintptr_t handle;
int code, *number;
float ratio;
double cost, whole, huge;
char *alone;
static const int fixed = 1;

/* types-c-other.c has namesakes of these, and defines the structures. */
static KEPT int count = 1;
int total = 10;
struct hidden *hidden;
struct twin { int a, b; };
struct twin *twin;

static void work(void)
{
	static KEPT short calls;

	calls = -3;
}

int main(void)
{
	static struct conn conn = { .id = 42, .phase = FAILED, .path_len = 2, .len = 1 };
	static int seven = 7;
	char *line = strdup("/a/b SECRET");

	conn.path = line;
	conn.agent = strdup("curl");
	length_first.data = (unsigned char *)line;
	length_first.len = 4;
	pointer_first.ptr = line + 2;
	pointer_first.length = 2;
	growing.buf = line;
	growing.len = 3;
	growing.alloc = 12;
	buffer.buf = memcpy(malloc(16), "ok\0SECRET", 10);
	buffer.size = 16;
	vector.iov_base = line;
	vector.iov_len = 1;
	negative.str = conn.agent;
	negative.len = -1;
	file.name = conn.agent;
	file.size = 2;
	keyed.key = line;
	keyed.key_size = 2;
	wrapped.counter = -5;

	phase = EXEC;
	unnamed = 17;
	opaque = &conn;
	handle = (uintptr_t)(conn_t *)&conn;
	code = PARSE;
	number = &seven;
	ratio = 0.1f;
	cost = 0.1 + 0.2;
	whole = 100;
	huge = -1e300;

	work();
	other();
	mark_init();
	mark();
	return count - fixed;
}

conn_t *unused;
