// SPDX-License-Identifier: GPL-2.0
/*
 * Does what its arguments say, one after the other:
 *
 *	mark N		set its own variables to N and take one sample
 *	put N		the same, and set the library's too
 *	repeat N	"put N" for ever
 *	spin		use the CPU for ever
 *	wait		write a line to standard error, and read one
 *	open PATH	dlopen() the library; "isolate PATH" uses dlmopen()
 *	close		dlclose() it
 *	reuse		map other memory where its global was
 *	map PATH	map a file as data
 *	fork		go on in a child, and wait for that
 *	slow		the same, and hold up each of its system calls
 *	thread		go on in a thread, and end the main one
 *	remap		move the code to anonymous memory
 *	flood		map and rename so often that side-band records are lost
 *	preload PATH	execute itself again, with that in LD_PRELOAD
 *	exec ARGS...	execute another program
 *
 * With OTHER, its variables have other names, and are in the same places.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "mark.h"

#ifdef OTHER
#define own_global other_global
#define own_tls other_tls
#define own_text other_text
#endif

long own_global;
__thread long own_tls;
char own_text[32];

static long *(*put)(long value);
static long *lib_global_at;
static char *self;
static void *lib;

static void need(int condition)
{
	if (!condition) {
		perror(self);
		exit(1);
	}
}

static void sample(const char *number, int with_lib)
{
	own_global = atol(number);
	own_tls = own_global;
	snprintf(own_text, sizeof(own_text), "text-%s-end", number);
	if (with_lib && put)
		lib_global_at = put(own_global);
	mark();
}

static void remap(void)
{
	Dl_info self_info;
	char *start = dladdr(remap, &self_info) ? self_info.dli_fbase : NULL;
	size_t size = (((char *)remap - start) | (getpagesize() - 1)) + 1;
	char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	FILE *mem = fopen("/proc/self/mem", "r");

	/* There may be a gap after the headers. */
	for (size_t at = 0; mem && at < size; at += getpagesize())
		need(pread(fileno(mem), copy + at, getpagesize(), (long)start + at));

	need(!mprotect(copy, size, PROT_READ | PROT_EXEC) &&
	     mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED);
}

static void map(const char *path, int prot, int keep)
{
	int fd = open(path, O_RDONLY);
	void *at = mmap(NULL, 1, prot, MAP_PRIVATE, fd, 0);

	need(at != MAP_FAILED && !close(fd) && (keep || !munmap(at, 1)));
}

static void slow(void)
{
	pid_t child = fork();

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		need(!ptrace(PTRACE_TRACEME, 0, NULL, NULL) && !raise(SIGSTOP));
		return;
	}

	while (wait(NULL) > 0 && !usleep(100000))
		ptrace(PTRACE_SYSCALL, child, NULL, NULL);
	exit(0);
}

static void load(void *handle)
{
	lib = handle;
	need(!!lib);
	put = dlsym(lib, "lib_put");
}

static void *act(void *arg)
{
	for (char **args = arg; *args; args++) {
		const char *word = *args;
		pthread_t thread;

		if (!strcmp(word, "mark") || !strcmp(word, "put")) {
			sample(*++args, word[0] == 'p');
		} else if (!strcmp(word, "repeat")) {
			for (;; usleep(5000))
				sample(args[1], 1);
		} else if (!strcmp(word, "spin")) {
			for (;;)
				;
		} else if (!strcmp(word, "wait")) {
			char line;

			need(write(2, "waiting\n", 8) == 8 && read(0, &line, 1) == 1);
		} else if (!strcmp(word, "open")) {
			load(dlopen(*++args, RTLD_NOW));
#ifdef __GLIBC__
		} else if (!strcmp(word, "isolate")) {
			load(dlmopen(LM_ID_NEWLM, *++args, RTLD_NOW));
#endif
		} else if (!strcmp(word, "close")) {
			need(!dlclose(lib));
			put = NULL;
		} else if (!strcmp(word, "reuse")) {
			long size = getpagesize();
			char *page = (char *)((long)lib_global_at & -size) - size;

			need(mmap(page, 2 * size, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page);
			memset(page, 7, 2 * size);
		} else if (!strcmp(word, "map")) {
			map(*++args, PROT_READ, 1);
		} else if (!strcmp(word, "fork")) {
			if (fork())
				exit(wait(NULL) < 0);
			prctl(PR_SET_PDEATHSIG, SIGKILL);
		} else if (!strcmp(word, "slow")) {
			slow();
		} else if (!strcmp(word, "thread")) {
			need(!pthread_create(&thread, NULL, act, args + 1));
			pthread_exit(NULL);
		} else if (!strcmp(word, "remap")) {
			remap();
		} else if (!strcmp(word, "flood")) {
			for (int i = 0; i < 3000; i++) {
				map(self, PROT_READ | PROT_EXEC, 0);
				prctl(PR_SET_NAME, "flood");
			}
		} else if (!strcmp(word, "preload")) {
			setenv("LD_PRELOAD", *++args, 1);
			*args = self;
			need(!execv(self, args));
		} else {
			need(!strcmp(word, "exec") && !execv(args[1], args + 1));
		}
	}
	exit(0);
}

int main(int argc, char **argv)
{
	self = argv[0];
	put = dlsym(RTLD_DEFAULT, "lib_put");
	mark_init();
	act(argv + 1);
}
