/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_PROGRAM_H
#define __USERDATA_RESOLVE_PROGRAM_H

#include "decode/error.h"
#include "resolve/module.h"
#include "resolve/process.h"

#define MAX_WATCHES		4

/* A process has to be examined again once one of these words has changed. */
struct watches {
	/* No word would show the change that matters, so one has to be assumed. */
	bool		anything;
	unsigned int	nr;
	struct watched_word {
		u64	addr, value;
		u8	size;
	} words[MAX_WATCHES];
};

/**
 * struct program - the program that names are looked up in
 * @files: where its files are kept
 * @pid: a thread of a process that runs it, or 0 if there is only the file
 * @mem: the descriptor of /proc/@pid/mem, which a binding needs, or -1
 * @mem_errno: why @mem is -1
 * @read: answers each question about that process
 * @read_arg: is passed to @read
 * @machine: its ELF e_machine
 * @word: the size of its pointers
 * @nr_modules: entries in @modules; 0 until a file or a process is opened
 * @modules: the executable, then the libraries in the dynamic linker's order
 * @linker: the file that the kernel executed, if that is not @modules[0]
 * @relocating: the caller sets this if it has stopped the process in a system call that the
 *	dynamic linker makes once it has loaded everything
 * @r_debug: where the dynamic linker has its struct r_debug, once that is known
 * @has_libraries: @modules is complete
 * @linking: the dynamic linker is at work, so @modules is not complete unless @relocating
 * @watches: what the answers so far depend on
 * @note: lines that the user should see even if all goes well, such as that a name has a namesake
 * @error: why a function that was given this program has failed
 *
 * The functions that take a program return 0 or an &enum userdata_error_kind.
 */
struct program {
	struct elf_files		*files;
	pid_t				pid;
	int				mem;
	int				mem_errno;
	process_read_fn			read;
	void				*read_arg;
	u16				machine;
	unsigned int			word;
	unsigned int			nr_modules;
	struct module			**modules;
	struct module			*linker;
	bool				relocating;
	u64				r_debug;
	bool				has_libraries;
	bool				linking;
	struct watches			watches;
	struct userdata_error		note;
	struct userdata_error		error;
};

/* Is @err a failure that no process, no wait and no other library can mend? */
static inline bool is_refusal(int err)
{
	return err < 0 && err != USERDATA_ERR_ABSENT && err != USERDATA_ERR_NEEDS_PROCESS &&
	       err != USERDATA_ERR_NOT_READY && err != USERDATA_ERR_GONE;
}

#define program__fail(program, failure, ...) \
	error__set(&(program)->error, failure, -1, __VA_ARGS__)
/* Blame the byte @pos of the expression. */
#define program__refuse_at(program, pos, ...) \
	error__set(&(program)->error, USERDATA_ERR_REFUSED, pos, __VA_ARGS__)
#define program__refuse(program, ...)	program__refuse_at(program, -1, __VA_ARGS__)
#define program__note(program, ...)	error__add_line(&(program)->note, __VA_ARGS__)

/* Fail because the program lacks what was looked for, though it may start one that has it. */
#define program__lacks(program, ...) ({					\
	program__fail(program, USERDATA_ERR_ABSENT, __VA_ARGS__);	\
	(program)->error.hint = USERDATA_HINT_WRAPPER;			\
	USERDATA_ERR_ABSENT;						\
})

/* After this, @program needs program__exit(), whether or not it is then opened. */
void program__init(struct program *program, struct elf_files *files);
void program__exit(struct program *program);

/* Open the executable that is called @path, and that can be read at @source. */
int program__open_file(struct program *program, const char *path, const char *source);
/* Open the executable @module as a file only, without its process. */
int program__open_module(struct program *program, const struct module *module);
int program__open_process(struct program *program, pid_t pid);
/* Open only the memory and the mappings of the thread @pid. This needs no @program->files. */
void program__attach(struct program *program, pid_t pid);

/* Add a module that has no file yet. Returns NULL without memory. */
struct module *program__add_module(struct program *program, const char *path);
void program__drop_modules(struct program *program, unsigned int keep);

/* Has the process ended, or executed another program, since it was opened? */
bool program__has_gone(struct program *program);
/* Fail because reading from the process has given the errno @err. */
int program__cannot_read(struct program *program, int err);
/* Read as many bytes as there are, and leave @program->error alone. See %PROCESS_MEMORY. */
ssize_t program__peek(struct program *program, u64 addr, void *buf, size_t size);
int program__read(struct program *program, u64 addr, void *buf, size_t size);
/* Read @nr words of the size of a pointer. They are all 0 after a failure. */
int program__read_words(struct program *program, u64 addr, u64 *words, size_t nr);
/* Get an entry of the auxiliary vector. A missing entry gives 0. */
int program__auxv(struct program *program, u64 type, u64 *value);
/* Get what the process adds to the addresses of the file that the kernel has executed. */
int program__exe_bias(struct program *program, u64 *bias);

/* All mappings of a process, in the order of their addresses. Their names point into @text. */
struct mappings {
	size_t		nr;
	struct mapping	*all;
	char		*text;
};

/* @mappings needs mappings__exit(), even after a failure. */
int program__mappings(struct program *program, struct mappings *mappings);
void mappings__exit(struct mappings *mappings);
/* Give @module the file of @mapping; see %PROCESS_FILE. Returns 0 or a negative errno. */
int program__open_mapped(struct program *program, struct module *module,
			 const struct mapping *mapping);

/* Note that an answer holds while the @size bytes at @addr are @value. */
void program__watch(struct program *program, u64 addr, u8 size, u64 value);
/* Has any of those words changed in the thread @pid, or can they no longer be read? */
bool watches__changed(const struct watches *watches, pid_t pid);

static inline int program__read_word(struct program *program, u64 addr, u64 *word)
{
	return program__read_words(program, addr, word, 1);
}

static inline const char *program__path(const struct program *program)
{
	return program->modules[0]->path;
}

#endif /* __USERDATA_RESOLVE_PROGRAM_H */
