/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_BINDER_H
#define __PERF_USER_DATA_RECORD_BINDER_H

#include <linux/list.h>

#include "user-data/plan/plan.h"
#include "user-data/program/target.h"
#include "user-data/record/wish.h"

struct strlist;

/**
 * struct user_data_binder - works out the wishes in programs, and tells the kernel
 * @wishes: what to look for
 * @files: the ELF files seen so far
 * @exes: those that are executables, as &struct user_data_exe
 * @chosen: the paths of the programs that variables are looked up in
 * @only_chosen: the same goes for presets
 * @set: an event that has the set of bindings; while it is -1, nothing is bound
 * @needs_ptrace: something that was found is not within a window
 * @note: a limit that the user should know of, or %NULL
 * @troubles: see trouble.h
 *
 * It is for one thread at a time.
 */
struct user_data_binder {
	struct user_data_wishes	wishes;
	struct user_data_files	files;
	struct list_head	exes;
	struct strlist		*chosen;
	bool			only_chosen;
	int			set;
	bool			needs_ptrace;
	const char		*note;
	struct list_head	troubles;
};

/**
 * struct user_data_exe - an executable, and what holds in all processes that run it
 * @list: in the binder
 * @file: the file
 * @path: what it was called when it was first seen
 * @chosen: variables are looked up in it
 * @asked: a process of it has been looked at
 * @had: the wishes that some process of it has had
 * @open: the wishes that each process has to be asked about
 * @plan: the others; its layout is a draft, which no sample refers to
 * @bound: the layout that the file is bound with, or %NULL
 * @by_process: perf may not bind the file, so each process gets @plan
 * @nr_layouts: entries in @layouts
 * @layouts: those that its processes can share
 */
struct user_data_exe {
	struct list_head		list;
	struct user_data_file		*file;
	char				*path;
	bool				chosen, asked;
	u64				had, open;
	struct user_data_plan		plan;
	const struct user_data_layout	*bound;
	bool				by_process;
	unsigned int			nr_layouts;
	const struct user_data_layout	**layouts;
};

/**
 * struct user_data_outcome - what has become of some wishes, as masks
 * @granted: they have values
 * @open: only a process can tell, or only once it is linked
 * @pending: the program has them, but is not ready
 * @awaited: a chosen program lacks them, but may load them
 * @why: for one of @pending
 */
struct user_data_outcome {
	u64			granted, open, pending, awaited;
	struct user_data_error	why;
};

/* The caller sets up @wishes afterwards. */
struct user_data_binder *user_data_binder__new(void);
void user_data_binder__delete(struct user_data_binder *binder);

/* Choose the file at @path, and any that takes its place there. */
int user_data_binder__choose_path(struct user_data_binder *binder, const char *path);
/* Choose the program of @target. */
struct user_data_exe *user_data_binder__choose(struct user_data_binder *binder,
					       struct user_data_target *target);
/* The program of @target, which is examined, and bound, if it is new. NULL without memory. */
struct user_data_exe *user_data_binder__exe(struct user_data_binder *binder,
					    struct user_data_target *target);
/* Once there is a set: bind the programs that are known already. */
void user_data_binder__start(struct user_data_binder *binder);

/* The rest are for process.c. */
u64 user_data_binder__wishes_for(const struct user_data_binder *binder, bool chosen);
struct user_data_outcome user_data_binder__plan(struct user_data_binder *binder, u64 wishes,
						struct user_data_exe *exe, bool chosen,
						struct user_data_plan *plan,
						struct user_data_target *target);
/* Have samples of @exe that come before their process's binding say so for @wishes. */
void user_data_binder__expect(struct user_data_binder *binder, struct user_data_exe *exe,
			      u64 wishes);
/* Give @draft an id: its own, or with @shared, that of any like it. NULL if there is none. */
const struct user_data_layout *user_data_binder__publish(struct user_data_binder *binder,
							 struct user_data_exe *exe,
							 const struct user_data_layout *draft,
							 bool shared);
/* Returns an errno. Without a @layout, this removes the binding. */
int user_data_binder__bind(struct user_data_binder *binder, enum perf_user_data_target target,
			   int fd, const struct user_data_plan *plan,
			   const struct user_data_layout *layout);

#endif /* __PERF_USER_DATA_RECORD_BINDER_H */
