/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_BINDER_H
#define __USERDATA_BIND_BINDER_H

#include "bind/diagnosis.h"

/**
 * struct binder - works out the requests in programs, and tells the kernel
 * @requests: what to look for
 * @diagnosis: what has come of that
 * @files: the ELF files that have been seen. Its clock is also that of @exes and @copies.
 * @exes: those that are executables, each a &struct exe
 * @copies: where those are, each a &struct exe_copy
 * @nr_paths: entries in @paths
 * @paths: where the chosen programs are, in which variables are looked up
 * @only_chosen: presets too are looked up only in those programs
 * @for_all: the mask of the requests that are looked up in each program
 * @set: an event that has the set of bindings; while it is -1, nothing is bound
 * @needs_ptrace: reading something that was found takes the right to ptrace
 */
struct binder {
	const struct requests	*requests;
	struct diagnosis	diagnosis;
	struct elf_files	files;
	struct list_head	exes, copies;
	unsigned int		nr_paths;
	char			**paths;
	bool			only_chosen;
	u64			for_all;
	int			set;
	bool			needs_ptrace;
};

/**
 * struct exe - an executable, and what holds in all processes that run any copy of it
 * @list: in the binder
 * @file: its file
 * @path: what it was called when it was first seen
 * @chosen: variables are looked up in it
 * @named: it was chosen from the start, and is never forgotten
 * @asked: a process that runs it has been examined
 * @had: the mask of the requests that its file or one of its processes has given
 * @undecided: the mask of the requests that each process has to be asked about
 * @plan: has the other requests. Its layout is a draft, which no sample refers to.
 * @changes: counts the changes of @plan
 * @by_process: the kernel has refused to bind a copy, so each process gets @plan
 * @problem: has the first reason why its values could not be had, or is %NULL
 * @used: when a process was last known to run it
 */
struct exe {
	struct list_head	list;
	struct elf_file		*file;
	const char		*path;
	bool			chosen, named, asked;
	u64			had, undecided;
	struct plan		plan;
	unsigned int		changes;
	bool			by_process;
	struct layout		*problem;
	u64			used;
};

/**
 * struct exe_copy - an inode that has an executable, which is what the kernel binds
 * @list: in the binder
 * @exe: what it has
 * @inode: how it was when it was last bound
 * @changes: what @exe->changes was then
 * @layout: what it is bound with, or %NULL. No other copy has that id, so the binding can be
 *	removed by its id when the file can no longer be opened.
 * @used: when a process was last known to run it
 */
struct exe_copy {
	struct list_head	list;
	struct exe		*exe;
	struct inode_id		inode;
	unsigned int		changes;
	struct layout		*layout;
	u64			used;
};

/**
 * struct outcome - what is left to do after some requests have been planned in a program
 * @present: the mask of the requests that the program has, whether or not it is ready
 * @undecided: the mask of the requests that need a process, or one that is linked
 * @awaits: a chosen program lacks a request, but may load a library that has it
 * @not_ready: why the program is not ready for one of @present; the kind is 0 if it is
 */
struct outcome {
	u64			present, undecided;
	bool			awaits;
	struct userdata_error	not_ready;
};

/* @binder starts out zeroed. It needs binder__exit() in any case. */
int binder__init(struct binder *binder, const struct requests *requests,
		 const struct userdata_session_opts *opts, struct userdata_error *error);
void binder__exit(struct binder *binder);

/* Choose the file at @path, and any file that replaces it. Returns false without memory. */
bool binder__choose_path(struct binder *binder, const char *path);
/* Is @program chosen, by its contents or by its path? */
bool binder__is_chosen(struct binder *binder, const struct program *program);
/*
 * Returns the copy that @program runs, which is examined and bound first if need be. With @choose,
 * it becomes a chosen program. On failure, this returns NULL and sets @program->error.
 */
struct exe_copy *binder__see(struct binder *binder, struct program *program, bool choose);
/* The same for the file that is called @path, and that can be read at @source. */
struct exe_copy *binder__see_file(struct binder *binder, const char *path, const char *source);
/* Bind @copy, which @module is, to the plan of its executable, unless that has been done. */
void binder__bind_copy(struct binder *binder, struct exe_copy *copy, const struct module *module);
/* Note the first reason why the values of @exe cannot be had. */
void binder__refuse(struct binder *binder, struct exe *exe, enum userdata_error_kind kind,
		    const char *why);

struct exe_copy *binder__find_copy(struct binder *binder, const struct inode_id *inode);
/* Note that @copy, which may be NULL, is in use now. */
void binder__keep(struct binder *binder, struct exe_copy *copy);
void binder__drop_copy(struct binder *binder, struct exe_copy *copy);
void binder__drop_exe(struct exe *exe);

/* Returns the mask of the requests that apply to a program that is @chosen, or that is not. */
u64 binder__requests_for(const struct binder *binder, bool chosen);
/* Add the requests in @mask to @plan, for the file or a process of @exe. */
void binder__plan(struct binder *binder, u64 mask, struct exe *exe, bool chosen,
		  struct plan *plan, struct program *program, struct outcome *outcome);

/* What a layout is for, which decides whether an equal one that has an id already will do. */
enum sharing {
	FOR_ONE_PROCESS,
	FOR_ANY_PROCESS,
	FOR_A_FILE,
};

/* Returns a layout like @draft that is in the schema, or NULL if there is no room. */
struct layout *binder__publish(struct binder *binder, struct exe *exe, const struct layout *draft,
			       enum sharing sharing);
/* Returns an errno. Without a @layout, this removes the binding. */
int binder__bind(struct binder *binder, enum perf_user_data_target target, int fd,
		 const struct plan *plan, const struct layout *layout);

#endif /* __USERDATA_BIND_BINDER_H */
