// SPDX-License-Identifier: GPL-2.0
/*
 * Takes one sample in each of three threads, and prints for each what perf must
 * find. With an argument, it loads that library, says so on standard error, and
 * waits for a line of input first. The last thread never uses the library.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "layout.h"
#include "mark.h"

#ifndef ALIGN
#define ALIGN 8
#endif

__thread char exe_padding[5] = { 1 };
__thread void *exe_tls __attribute__((aligned(ALIGN)));
static __thread void *static_tls __attribute__((used)) = (void *)1;
void *exe_global;

static void (*set_lib)(struct lib_addresses *addresses);

static void *run(void *use_lib)
{
	static struct lib_addresses lib;

	exe_tls = &exe_tls;
	static_tls = &static_tls;
	exe_global = &exe_global;
	if (use_lib)
		set_lib(&lib);

	mark();

	printf("exe_tls=%p static_tls=%p exe_global=%p ", exe_tls, static_tls, exe_global);
	if (use_lib)
		printf("lib_tls=%p lib_static_tls=%p ", lib.tls, lib.static_tls);
	else
		printf("lib_tls=UNUSED lib_static_tls=INITIAL ");
	printf("lib_global=%p\n", lib.global);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

#ifdef DLOPEN
	void *lib = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;

	if (!lib)
		return 1;
	set_lib = dlsym(lib, "lib_set");
#else
	set_lib = lib_set;
#endif
	mark_init();
	if (argc > 1) {
		fputs("loaded\n", stderr);
		getchar();
	}

	run(argv);
	return pthread_create(&thread, NULL, run, argv) || pthread_join(thread, NULL) ||
	       pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, NULL);
}
