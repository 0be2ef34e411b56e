/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_COMMAND_H
#define __USERDATA_BIND_COMMAND_H

#include <limits.h>

#include "decode/error.h"

/* The kernel follows this many interpreters, and reads this much of a script. */
#define MAX_SCRIPTS	5
#define SCRIPT_LINE	256

/* If @path is a script, get the first two words after its "#!". */
bool script__read(const char *path, char interpreter[SCRIPT_LINE], char arg[SCRIPT_LINE]);

/* Find the file that the kernel ends up executing for @command. */
int command__find_program(const char *command, char path[PATH_MAX], struct userdata_error *error);

#endif /* __USERDATA_BIND_COMMAND_H */
