// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file finds the way from a thread of HotSpot to its java.lang.Thread, and to its name. */
#include <linux/stringify.h>

#include "runtimes/java/java.h"
#include "runtimes/runtime.h"

#define JAVA_OLDEST	17
#define THREADS_TO_TRY	8
/* JavaThread::_terminated is a little less than this. A thread that runs no Java lacks it. */
#define TERMINATED	0xdead
#define MAX_STAGES	8

/**
 * struct offsets - the offsets in the objects of one JVM
 * @terminated: where a JavaThread says how far it has got in ending
 * @alive: the value of that member until the thread ends
 * @carrier: where a JavaThread has the handle of its own Thread
 * @current: where it has the handle of the Thread that it runs, which can be virtual
 * @native: where a Thread points to its JavaThread
 * @id: where a Thread has its id
 * @name: where a Thread points to its name
 * @bytes: where a String points to its array of bytes
 * @coder: where a String says how those are encoded
 * @length: where an array has its length
 * @data: where an array has its first byte
 * @pointer: the size of a pointer from one object to another
 * @shift: how far a compressed pointer is shifted
 * @base: what is added to it after that
 */
struct offsets {
	u64	terminated, alive, carrier, current;
	u64	native, id, name;
	u64	bytes, coder;
	u64	length, data;
	u8	pointer, shift;
	u64	base;
};

static u64 follow(struct hotspot *vm, const struct offsets *at, u64 addr)
{
	u64 pointer = hotspot__read(vm, addr, at->pointer);

	return pointer ? at->base + (pointer << at->shift) : 0;
}

/* Returns a thread that has a Thread object. By then, the heap and its classes are set up. */
static u64 find_thread(struct hotspot *vm, struct offsets *at)
{
	u64 list = hotspot__get(vm, 0, "ThreadsSMRSupport", "_java_thread_list");
	u32 nr = list ? hotspot__get(vm, list, "ThreadsList", "_length") : 0;
	u64 found = 0;

	at->terminated = hotspot__member(vm, "JavaThread", "_terminated");
	at->carrier = hotspot__member(vm, "JavaThread", "_threadObj");

	/* The first thread is alone while it sets them up. */
	if (nr < 2)
		return 0;

	list = hotspot__get(vm, list, "ThreadsList", "_threads");
	for (u64 i = 0; i < min_t(u64, nr, THREADS_TO_TRY); i++) {
		u64 thread = hotspot__word(vm, list + i * WORD);
		u64 stage = hotspot__read(vm, thread + at->terminated, sizeof(u32));

		if (hotspot__word(vm, thread + at->carrier) && (!found || stage < at->alive)) {
			found = thread;
			at->alive = stage;
		}
	}
	return found;
}

static void read_heap(struct hotspot *vm, struct offsets *at)
{
	bool nested = hotspot__has(vm, "CompressedOops", "_narrow_oop._base");
	const char *base = nested ? "_narrow_oop._base" : "_base";
	const char *shift = nested ? "_narrow_oop._shift" : "_shift";

	at->pointer = WORD;
	if (hotspot__flag(vm, "UseCompressedOops", false)) {
		at->pointer = sizeof(u32);
		at->base = hotspot__get(vm, 0, "CompressedOops", base);
		at->shift = hotspot__get(vm, 0, "CompressedOops", shift);
	}

	/* The length follows the header. Until 23, the elements were aligned to a word. */
	at->length = hotspot__flag(vm, "UseCompactObjectHeaders", false) ? 8 :
		     hotspot__flag(vm, "UseCompressedClassPointers", true) ? 12 : 16;
	at->data = round_up(at->length + sizeof(u32), vm->major < 23 ? WORD : 1);
}

/* Does @at lead from @thread to its Thread, from there back, and to a name? */
static bool fits(struct hotspot *vm, const struct offsets *at, u64 thread)
{
	u64 object = hotspot__word(vm, hotspot__word(vm, thread + at->carrier));
	u64 name = follow(vm, at, object + at->name);
	u64 bytes = follow(vm, at, name + at->bytes);
	u64 length = hotspot__read(vm, bytes + at->length, sizeof(u32));

	return TERMINATED - at->alive < MAX_STAGES &&
	       hotspot__word(vm, object + at->native) == thread &&
	       hotspot__word(vm, object + at->id) &&
	       hotspot__read(vm, name + at->coder, 1) <= 1 && length <= UINT16_MAX &&
	       (!length || hotspot__read(vm, bytes + at->data, sizeof(u16)));
}

static int read_offsets(struct hotspot *vm, struct offsets *at)
{
	u64 thread;

	vm->major = (u32)hotspot__get(vm, 0, "Abstract_VM_Version", "_vm_major_version");
	if (!vm->major)
		return vm->err ?: program__not_started(vm->program, "a JVM");
	if (vm->major < JAVA_OLDEST)
		hotspot__refuse(vm, "the oldest is", __stringify(JAVA_OLDEST));

	thread = find_thread(vm, at);
	if (!thread)
		return vm->err ?: program__not_started(vm->program, "a JVM");

	vm->started = true;

	/* ZGC keeps flags in its pointers, and the bits that it uses for them change. */
	if (hotspot__flag(vm, "UseZGC", false))
		return program__refuse(vm->program, "a JVM with ZGC cannot be read");

	read_heap(vm, at);
	at->current = vm->major < 19 ? at->carrier : hotspot__member(vm, "JavaThread", "_vthread");
	at->native = hotspot__field(vm, "Thread", "eetop");
	at->id = hotspot__field(vm, "Thread", "tid");
	at->name = hotspot__field(vm, "Thread", "name");
	at->bytes = hotspot__field(vm, "String", "value");
	at->coder = hotspot__field(vm, "String", "coder");

	/* The collector may be moving those objects just now. */
	if (vm->err || fits(vm, at, thread))
		return vm->err;
	return program__fail(vm->program, USERDATA_ERR_NOT_READY,
			     "HotSpot %d is not a known version: its threads are not as it describes them",
			     vm->major);
}

/* Copy @size bytes at @offset in the object that the pointer at @from leads to. */
static u8 add_field(struct tree *tree, const struct offsets *at, u8 from, u64 offset, u16 size)
{
	return tree__add(tree, NODE_AT(from, at->base + offset), .load = at->pointer,
			 .shift = at->shift, NODE_BYTES(size));
}

static void add_thread(struct tree *tree, const struct offsets *at, u16 size)
{
	u8 *slots = tree->reading.slots, node, length;

	node = tree__path(tree, &tree->chain.path, 0);
	node = tree__add(tree, NODE_BEHIND(node, at->terminated),
			 NODE_IF(EQUAL, UINT32_MAX, at->alive));
	node = tree__beside(tree, node, at->current - at->terminated);
	node = tree__add(tree, NODE_BEHIND(node, 0));
	slots[JAVA_ID] = tree__add(tree, NODE_BEHIND(node, at->id), NODE_BYTES(WORD));

	node = tree__beside(tree, slots[JAVA_ID], at->name - at->id);
	slots[JAVA_CODER] = add_field(tree, at, node, at->coder, 1);

	node = tree__beside(tree, slots[JAVA_CODER], at->bytes - at->coder);
	length = add_field(tree, at, node, at->length, sizeof(u32));
	slots[JAVA_LENGTH] = length;
	slots[JAVA_NAME] = tree__add(tree, NODE_AT(length, at->data - at->length),
				     NODE_BYTES(size), .count = length);
	tree__end(tree);
}

static int java_from_file(struct preset *preset)
{
	return preset__recognize(preset, "gHotSpotVMStructs", "HotSpot", "has no HotSpot JVM") ?:
	       USERDATA_ERR_NEEDS_PROCESS;
}

static int java_from_process(struct preset *preset)
{
	struct tree *tree = &preset->tree;
	struct hotspot vm = { .program = tree->program, .module = preset->symbol.module };
	const u8 *slots = tree->reading.slots;
	struct offsets at = { };
	struct elf_symbol current;
	int err = read_offsets(&vm, &at);

	if (err)
		return err;
	if (module__find(vm.module, "_ZN6Thread12_thr_currentE", &current))
		return program__stripped(vm.program, vm.module, "Thread::_thr_current");

	tree->err = chain__to_symbol(&tree->chain, vm.program, &current);
	tree->reading.decoder = DECODER_JAVA;
	tree->reading.params[JAVA_HAS_VIRTUAL] = at.current != at.carrier;
	add_thread(tree, &at, preset->value.size);
	tree__give(tree, ROLE_MAIN, JAVA_THREAD_NAME, USERDATA_TYPE_STRING, slots[JAVA_NAME]);
	tree__give(tree, ROLE_EXTRA, JAVA_THREAD_ID, USERDATA_TYPE_UNSIGNED, slots[JAVA_ID]);
	return tree->err;
}

const struct runtime runtime__java = {
	.name		= "java",
	.value		= "thread_name",
	.value_type	= USERDATA_TYPE_STRING,
	.value_size	= 1024,
	.extras		= { "thread_id" },
	.is_auto_extra	= true,
	.from_file	= java_from_file,
	.from_process	= java_from_process,
};
