// SPDX-License-Identifier: GPL-2.0
/* Variables of many types, and one sample with all of them set. */
#include <string.h>
#include <linux/types.h>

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
	__u16		grid[3][4];
	struct request	*next;
};

__thread struct request *current;
__thread __u64 request_id;
struct request *nothing;
struct { const char *data; unsigned long len; } view;
_Atomic int temperature;
__u8 digest[3];
char *message;
int pid;

/* record-twin.c has another. */
static int twin __attribute__((used));

#if defined(__x86_64__)
#define FIRST	asm("r12")
#define SECOND	asm("r13")
#define THIRD	asm("r14")
#elif defined(__aarch64__)
#define FIRST	asm("x20")
#define SECOND	asm("x21")
#define THIRD	asm("x22")
#else
#define FIRST
#define SECOND
#define THIRD
#endif

static void mark_with_registers(char *text)
{
	register long one FIRST = 1;
	register __u64 wild SECOND = 0x80dead0000000000;
	register char *pointer THIRD = text;

	asm volatile("" : "+r"(one), "+r"(wild), "+r"(pointer) : : "memory");
	mark();
	asm volatile("" : : "r"(one), "r"(wild), "r"(pointer) : "memory");
}

int main(void)
{
	static __attribute__((used)) short calls;
	static struct request first, second;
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
