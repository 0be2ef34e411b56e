// SPDX-License-Identifier: GPL-2.0
/*
 * actor-unpack LIBPYTHON ARGS...: what a one-file build of PyInstaller does. It
 * executes itself again in a child, which loads the interpreter and runs it.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
	int (*python)(int argc, char **argv);
	int status = 1;

	if (!getenv("UNPACKED")) {
		setenv("UNPACKED", "1", 1);
		if (!fork())
			execv("/proc/self/exe", argv);
		wait(&status);
		return !!status;
	}

	python = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL), "Py_BytesMain");
	argv[1] = "/usr/bin/python3";
	return python(argc - 1, argv + 1);
}
