/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * A runtime is an interpreter, a server or a library whose context we know how to find. Its
 * preset is the word that asks for that context: "python" stands for the function that a
 * thread is running, and "postgres" for its SQL statement.
 *
 * Each runtime has a folder here with all that is known of it, and a line in table.c. The
 * code in such a folder has two halves.
 *
 * The first half, in plan.c, runs before samples are taken. It recognizes the runtime and
 * its version, and adds the nodes that the kernel is to run. It has to be sure of the version,
 * because nodes that are run on another layout read garbage without failing. It has two hooks:
 *
 *  - from_file() goes only by ELF files. It is first given the executable alone, before any
 *    process runs it. If it can add the nodes then, as for a Go program or PostgreSQL, they
 *    are bound to the file, and hold from the first instruction after each exec. Otherwise it
 *    is called once there is a process, when the libraries of the program are known too.
 *
 *  - from_process() does what takes the memory of a running process, such as finding the
 *    pthread key under which CPython keeps a thread's state. Its nodes are bound to that
 *    process, a little after the process has started.
 *
 * The second half, in decode.c, runs for each sample, perhaps years later and on another
 * machine. It is a &struct decoder, which learns which node has copied what from the slots of
 * a &struct reading. The folder's header numbers those slots for both halves. The numbers are
 * in stored schemas, so they can only be appended to. This half needs only libc.
 *
 * An interpreter has a third file, inline.c. It decodes the recordings in which each sample
 * has the names of its frames, and not their keys. No plan makes such samples.
 */
#ifndef __USERDATA_RUNTIMES_RUNTIME_H
#define __USERDATA_RUNTIMES_RUNTIME_H

#include "resolve/find.h"
#include "resolve/plan.h"
#include "runtimes/decoders.h"

/* A pointer has this size in a 64-bit program, which is all that most runtimes accept. */
#define WORD	sizeof(u64)

/**
 * struct preset - the work of adding one preset to the plan of one program
 * @expr: the expression that asks for it
 * @tree: the plan and the program, and the nodes that are being added
 * @value: the main value, which starts with the type and the size that the user has asked for
 * @symbol: the symbol by which from_file() has recognized the runtime
 * @version: what from_file() has found out about the version, for from_process()
 */
struct preset {
	const struct expression	*expr;
	struct tree		tree;
	struct place		value;
	struct elf_symbol	symbol;
	const void		*version;
};

/**
 * struct runtime - how to find the context of one runtime
 * @name: its preset
 * @value: the name of its main value
 * @value_type: the type of that value, unless the expression gives another
 * @value_size: the bytes of that value, unless the expression gives another number
 * @extras: optional; the names of further values
 * @label: optional; the name that stands for the values that each sample names itself
 * @has_stack: the preset takes the type ":stack"
 * @has_line: that type also adds the value "line"
 * @everywhere: nearly every process has this runtime, so "auto" leaves it out
 * @is_private: the main value can hold passwords, so "auto" takes the first of @extras instead
 * @is_auto_extra: "auto" makes its value an extra one, which comes after the values that the
 *	user has written, and which the samples of other programs leave out
 * @from_file: recognizes the runtime without reading any process. It returns 0 if it has added
 *	the values, and %USERDATA_ERR_NEEDS_PROCESS to leave that to @from_process.
 *	%USERDATA_ERR_ABSENT means that the program does not have the runtime, and
 *	%USERDATA_ERR_REFUSED that it has one that cannot be read. With "auto" this is called
 *	for every program of a machine, so it should start by looking for a symbol.
 * @from_process: optional; adds the values for a running process. It fails with
 *	%USERDATA_ERR_NOT_READY while the runtime is still starting.
 * @add_keys: optional; gives any value of @value_type the names that only a process knows
 * @count_keys: with @add_keys, returns how many names a process has now. Any thread may ask.
 */
struct runtime {
	const char		*name;
	const char		*value;
	enum userdata_type	value_type;
	u16			value_size;
	const char		*extras[MAX_EXTRAS];
	const char		*label;
	bool			has_stack, has_line;
	bool			everywhere, is_private, is_auto_extra;
	int			(*from_file)(struct preset *preset);
	int			(*from_process)(struct preset *preset);
	int			(*add_keys)(struct location *location, struct program *program);
	u32			(*count_keys)(pid_t pid);
};

/*
 * Add the values that @expr asks of @runtime to @plan. If @program is only a file and that is
 * not enough, this fails with %USERDATA_ERR_NEEDS_PROCESS.
 */
int runtime__add(const struct runtime *runtime, struct plan *plan, struct program *program,
		 const struct expression *expr);

/*
 * Set @preset->symbol to @symbol, which each program with the runtime @title has. Only 64-bit
 * programs are accepted. @lack completes the message for other programs, as in "is not Ruby".
 */
int preset__recognize(struct preset *preset, const char *symbol, const char *title,
		      const char *lack);
/* Add @preset->value as the main value, for a runtime whose chain alone leads to it. */
int preset__add_value(struct preset *preset);

/* Fail for now, because the process has yet to start @what, such as "a JVM". */
int program__not_started(struct program *program, const char *what);
/* Refuse @module, because it has been stripped of @symbol. */
int program__stripped(struct program *program, struct module *module, const char *symbol);

#endif /* __USERDATA_RUNTIMES_RUNTIME_H */
