/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The preset java gives the name and the id of the thread, virtual or not, that HotSpot runs. */
#ifndef __USERDATA_RUNTIMES_JAVA_JAVA_H
#define __USERDATA_RUNTIMES_JAVA_JAVA_H

#include "decode/decoder.h"

struct module;
struct program;

/* These three enums are in stored schemas. */
enum java_part {
	JAVA_THREAD_NAME,
	JAVA_THREAD_ID,
};

enum java_slot {
	/* Only a thread that runs Java has these items. */
	JAVA_ID = 1,
	/* These say whether the name is UTF-16, and have its bytes and their full number. */
	JAVA_CODER,
	JAVA_NAME,
	JAVA_LENGTH,
};

enum java_param {
	JAVA_HAS_VIRTUAL,
};

/**
 * struct hotspot - a running JVM, and the tables in which it describes itself
 * @program: the process
 * @module: its libjvm.so
 * @err: the first failure, after which all answers are 0
 * @major: its version, once that is known
 * @started: it has threads. Until then, its tables may not be filled in.
 */
struct hotspot {
	struct program		*program;
	struct module		*module;
	int			err;
	int			major;
	bool			started;
};

/* Returns the unsigned integer of @size bytes at @addr. */
u64 hotspot__read(struct hotspot *vm, u64 addr, size_t size);
u64 hotspot__word(struct hotspot *vm, u64 addr);
/* Does the VM have the member @name of the C++ class @type? */
bool hotspot__has(struct hotspot *vm, const char *type, const char *name);
/* Returns the offset of such a member, or its address if it is static. */
u64 hotspot__member(struct hotspot *vm, const char *type, const char *name);
/*
 * Returns the word at such a member of the object at @addr, which is 0 for a static member.
 * The low bytes of the word are those of a smaller member.
 */
u64 hotspot__get(struct hotspot *vm, u64 addr, const char *type, const char *name);
/* Returns whether the -XX option @name is on, or @otherwise if the VM has no such option. */
bool hotspot__flag(struct hotspot *vm, const char *name, bool otherwise);
/* Returns the offset of the field @name in an object of @class, which is "Thread" or "String". */
u64 hotspot__field(struct hotspot *vm, const char *class, const char *name);
/* Refuse the VM as an unknown version, unless it has failed already. Returns 0. */
u64 hotspot__refuse(struct hotspot *vm, const char *what, const char *name);

extern const struct decoder java_decoder;

#endif /* __USERDATA_RUNTIMES_JAVA_JAVA_H */
