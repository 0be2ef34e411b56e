// SPDX-License-Identifier: GPL-2.0
/* Variables of many types, and one sample with all of them set. */
#include <stdint.h>
#include <string.h>

#include "mark.h"

struct user {
	int		id;
	const char	*name;
	char		team[8];
};

struct request {
	char		kind;
	struct user	user;
	struct {
		short	unused;
		union {
			short	retries;
			char	raw;
		};
	};
	unsigned int	flag : 1, level : 5;
	int		delta : 7;
	enum { FAILED = -2, DONE } state;
	uint16_t	grid[3][4];
	struct request	*next;
};

__thread struct request *current;
__thread uint64_t request_id;
struct request *nothing;
struct { const char *data; unsigned long len; } view;
_Atomic int temperature;
uint8_t digest[3];
char *message;
int pid;

/* record-twin.c has another. */
static volatile int twin;

#if defined(__x86_64__)
#define IN(x86, arm64) asm(x86)
#elif defined(__aarch64__)
#define IN(x86, arm64) asm(arm64)
#else
#define IN(x86, arm64)
#endif

static void mark_with_registers(char *text)
{
	register long one IN("r12", "x20") = 1;
	register uint64_t wild IN("r13", "x21") = 0x80dead0000000000;
	register char *pointer IN("r14", "x22") = text;

	asm volatile("" : "+r"(one), "+r"(wild), "+r"(pointer) : : "memory");
	mark();
	asm volatile("" : : "r"(one), "r"(wild), "r"(pointer) : "memory");
}

int main(void)
{
	static struct request first, second;
	static volatile short calls;
	static char text[32];

	first = (struct request) {
		.user = { -7, strdup("alice"), "kernel" },
		.retries = 3, .level = 21, .delta = -9, .state = FAILED, .next = &second,
	};
	first.grid[2][1] = 513;
	second.user.id = 8;
	second.next = &first;

	memcpy(text, "hello world", 12);
	message = text;
	view.data = text;
	view.len = 5;
	current = &first;
	request_id = 42;
	temperature = -40;
	memcpy(digest, "\x01\xab\xff", 3);
	calls += 300 + twin;

	mark_init();
	mark_with_registers(text);
	return 0;
}
