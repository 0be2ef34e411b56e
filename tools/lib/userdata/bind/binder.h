/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_BINDER_H
#define __USERDATA_BIND_BINDER_H

#include "bind/diagnosis.h"

/**
 * struct binder - works out the requests in programs, and tells the kernel
 * @requests: what to look for
 * @diagnosis: what has come of that
 * @files: the ELF files that have been seen
 * @exes: those that are executables, each a &struct exe
 * @nr_paths: entries in @paths
 * @paths: where the chosen programs are, in which variables are looked up
 * @only_chosen: presets too are looked up only in those programs
 * @set: an event that has the set of bindings; while it is -1, nothing is bound
 * @has_keys: a description with keys has been bound. Any thread may read this.
 * @needs_ptrace: reading something that was found takes the right to ptrace
 */
struct binder {
	const struct requests	*requests;
	struct diagnosis	diagnosis;
	struct elf_files	files;
	struct list_head	exes;
	unsigned int		nr_paths;
	char			**paths;
	bool			only_chosen;
	int			set;
	bool			has_keys;
	bool			needs_ptrace;
};

/**
 * struct exe - an executable, and what holds in all processes that run it
 * @list: in the binder
 * @file: its file
 * @path: what it was called when it was first seen
 * @chosen: variables are looked up in it
 * @asked: a process that runs it has been examined
 * @had: the mask of the requests that its file or one of its processes has given
 * @undecided: the mask of the requests that each process has to be asked about
 * @plan: has the other requests. Its layout is a draft, which no sample refers to.
 * @bound: the layout that the file is bound with, or %NULL
 * @by_process: the kernel refuses to bind the file, so each process gets @plan
 * @nr_layouts: entries in @layouts
 * @layouts: the layouts that its processes can share
 */
struct exe {
	struct list_head	list;
	struct elf_file		*file;
	const char		*path;
	bool			chosen, asked;
	u64			had, undecided;
	struct plan		plan;
	const struct layout	*bound;
	bool			by_process;
	unsigned int		nr_layouts;
	const struct layout	**layouts;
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
/*
 * Returns the executable of @program, or NULL without memory. If it is new, it is examined and
 * bound first. With @choose, it becomes a chosen program.
 */
struct exe *binder__exe(struct binder *binder, struct program *program, bool choose);
/* Bind the file of @exe to its plan, if there is a set and the plan has changed. */
void binder__bind_file(struct binder *binder, struct exe *exe);

/* Returns the mask of the requests that apply to a program that is @chosen, or that is not. */
u64 binder__requests_for(const struct binder *binder, bool chosen);
/* Add the requests in @mask to @plan, for the file or a process of @exe. */
void binder__plan(struct binder *binder, u64 mask, struct exe *exe, bool chosen,
		  struct plan *plan, struct program *program, struct outcome *outcome);
/* Give @draft an id: a new one, or with @shared, that of an equal layout. NULL if there is none. */
const struct layout *binder__publish(struct binder *binder, struct exe *exe,
				     const struct layout *draft, bool shared);
/* Returns an errno. Without a @layout, this removes the binding. */
int binder__bind(struct binder *binder, enum perf_user_data_target target, int fd,
		 const struct plan *plan, const struct layout *layout);

#endif /* __USERDATA_BIND_BINDER_H */
