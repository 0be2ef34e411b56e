// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file reads what HotSpot says of itself. For its debuggers, it exports tables of its C++
 * classes and their members. With those we can also read the fields of a loaded Java class.
 */
#include <stdio.h>

#include "runtimes/java/java.h"
#include "runtimes/runtime.h"

#define MAX_ENTRIES	8192
#define MAX_VM_NAME	128

/* Before 21, a field is described by this many u16, and its offset has a tag in the low bits. */
#define FIELD_SLOTS	6
#define FIELD_NAME	1
#define FIELD_POSITION	4
#define FIELD_TAG_BITS	2

/* From 21 on, a field is a series of numbers, with one more for each of these flags. */
#define FIELD_EXTRAS	0x15
/* A number ends with the first byte that is at most this; no byte is 0. */
#define LAST_LOW	191

u64 hotspot__refuse(struct hotspot *vm, const char *what, const char *name)
{
	vm->err = vm->err ?:
		  program__refuse(vm->program, "HotSpot %d is not a known version: %s %s",
				  vm->major, what, name);
	return 0;
}

u64 hotspot__read(struct hotspot *vm, u64 addr, size_t size)
{
	u64 num = 0;

	/* Both architectures are little-endian. */
	vm->err = vm->err ?: program__read(vm->program, addr, &num, size);
	return vm->err ? 0 : num;
}

u64 hotspot__word(struct hotspot *vm, u64 addr)
{
	return hotspot__read(vm, addr, WORD);
}

static bool is_text(struct hotspot *vm, u64 addr, const char *text, size_t size)
{
	char found[MAX_VM_NAME];

	return !vm->err && size <= sizeof(found) &&
	       !program__read(vm->program, addr, found, size) && !memcmp(found, text, size);
}

static bool is_string(struct hotspot *vm, u64 addr, const char *string)
{
	return is_text(vm, addr, string, strlen(string) + 1);
}

/* Returns the value of the variable gHotSpotVM@table@what. */
static u64 exported(struct hotspot *vm, const char *table, const char *what)
{
	struct elf_symbol symbol;
	char name[MAX_VM_NAME];
	u64 addr = 0;

	snprintf(name, sizeof(name), "gHotSpotVM%s%s", table, what);
	if (module__find(vm->module, name, &symbol))
		return hotspot__refuse(vm, "it has no", name);

	vm->err = vm->err ?: program__address(vm->program, &symbol, &addr);
	return hotspot__word(vm, addr);
}

/*
 * Returns the address of the entry for @type, and any @name, in the table "Struct" or "Type";
 * or 0. An entry has the same index in each process, so one more than that is noted for the file.
 */
static u64 find_entry(struct hotspot *vm, const char *table, const char *type, const char *name)
{
	static const char kind;
	u64 entries = exported(vm, table, "s"), stride = exported(vm, table, "EntryArrayStride");
	u64 type_at = exported(vm, table, "EntryTypeNameOffset"), place = 0, *known;
	u64 name_at = name ? exported(vm, table, "EntryFieldNameOffset") : 0;
	char key[2 * MAX_VM_NAME];

	snprintf(key, sizeof(key), "%s::%s", type, name ?: "");
	known = elf_file__memo(vm->module->file, &kind, key);

	for (u64 i = 0; !known && !place && i < MAX_ENTRIES; i++) {
		u64 entry = entries + i * stride, text = hotspot__word(vm, entry + type_at);

		if (!text)
			break;

		if (is_string(vm, text, type) &&
		    (!name || is_string(vm, hotspot__word(vm, entry + name_at), name)))
			place = i + 1;
	}

	if (!vm->err && !known && !place && !vm->started)
		vm->err = program__fail(vm->program, USERDATA_ERR_NOT_READY,
					"this JVM does not describe %s yet", key);
	if (vm->err)
		return 0;

	if (known) {
		place = *known;
	} else {
		known = elf_file__add_memo(vm->module->file, &kind, key, sizeof(*known));
		if (known)
			*known = place;
	}
	return place ? entries + (place - 1) * stride : 0;
}

bool hotspot__has(struct hotspot *vm, const char *type, const char *name)
{
	return find_entry(vm, "Struct", type, name);
}

u64 hotspot__member(struct hotspot *vm, const char *type, const char *name)
{
	u64 entry = find_entry(vm, "Struct", type, name);
	bool is_static;

	if (!entry)
		return hotspot__refuse(vm, "it does not describe", name);

	is_static = hotspot__read(vm, entry + exported(vm, "Struct", "EntryIsStaticOffset"), 4);
	return hotspot__word(vm, entry + exported(vm, "Struct",
					 is_static ? "EntryAddressOffset" : "EntryOffsetOffset"));
}

u64 hotspot__get(struct hotspot *vm, u64 addr, const char *type, const char *name)
{
	return hotspot__word(vm, addr + hotspot__member(vm, type, name));
}

static u64 size_of(struct hotspot *vm, const char *type)
{
	u64 entry = find_entry(vm, "Type", type, NULL);

	if (!entry)
		return hotspot__refuse(vm, "it does not describe", type);
	return hotspot__word(vm, entry + exported(vm, "Type", "EntrySizeOffset"));
}

bool hotspot__flag(struct hotspot *vm, const char *name, bool otherwise)
{
	u64 flag = hotspot__get(vm, 0, "JVMFlag", "flags");
	u64 size = size_of(vm, "JVMFlag");
	u64 nr = hotspot__get(vm, 0, "JVMFlag", "numFlags");
	u64 name_at = hotspot__member(vm, "JVMFlag", "_name");
	u64 value_at = hotspot__member(vm, "JVMFlag", "_addr");

	for (u64 i = 0; !vm->err && i < nr && i < MAX_ENTRIES; i++, flag += size) {
		if (is_string(vm, hotspot__word(vm, flag + name_at), name))
			return hotspot__read(vm, hotspot__word(vm, flag + value_at), 1);
	}
	return otherwise;
}

/* A field has the index of its name among the @symbols in the constant pool of its class. */
struct search {
	const char	*name;
	u64		symbols, length_at, body_at;
};

static bool is_wanted(struct hotspot *vm, const struct search *search, u64 index)
{
	u64 symbol = hotspot__word(vm, search->symbols + index * WORD);

	return hotspot__read(vm, symbol + search->length_at, sizeof(u16)) == strlen(search->name) &&
	       is_text(vm, symbol + search->body_at, search->name, strlen(search->name));
}

static u64 search_array(struct hotspot *vm, u64 klass, const struct search *search)
{
	u64 at = hotspot__get(vm, klass, "InstanceKlass", "_fields") +
		 hotspot__member(vm, "Array<u2>", "_data");
	u16 nr = hotspot__get(vm, klass, "InstanceKlass", "_java_fields_count");

	for (; nr-- && !vm->err; at += FIELD_SLOTS * sizeof(u16)) {
		if (is_wanted(vm, search, hotspot__read(vm, at + FIELD_NAME * sizeof(u16), 2)))
			return hotspot__read(vm, at + FIELD_POSITION * sizeof(u16), sizeof(u32)) >>
			       FIELD_TAG_BITS;
	}
	return 0;
}

static u32 take_number(struct hotspot *vm, u64 *at)
{
	u32 num = 0;

	for (int shift = 0; shift <= 24; shift += 6) {
		u32 byte = hotspot__read(vm, (*at)++, 1);

		num += (byte - 1) << shift;
		if (byte <= LAST_LOW)
			break;
	}
	return num;
}

static u64 search_stream(struct hotspot *vm, u64 klass, const struct search *search)
{
	u64 at = hotspot__get(vm, klass, "InstanceKlass", "_fieldinfo_stream") +
		 hotspot__member(vm, "Array<u1>", "_data");
	u32 nr = take_number(vm, &at);

	/* Skip the number of fields that the VM has added after the declared ones. */
	take_number(vm, &at);

	for (u32 i = 0; !vm->err && i < nr && i < MAX_ENTRIES; i++) {
		enum { NAME, SIGNATURE, OFFSET, ACCESS, FLAGS, NR_NUMBERS };
		u32 field[NR_NUMBERS];

		for (int j = 0; j < NR_NUMBERS; j++)
			field[j] = take_number(vm, &at);
		if (is_wanted(vm, search, field[NAME]))
			return field[OFFSET];

		for (int more = __builtin_popcount(field[FLAGS] & FIELD_EXTRAS); more; more--)
			take_number(vm, &at);
	}
	return 0;
}

u64 hotspot__field(struct hotspot *vm, const char *class, const char *name)
{
	struct search search = {
		.name		= name,
		.length_at	= hotspot__member(vm, "Symbol", "_length"),
		.body_at	= hotspot__member(vm, "Symbol", "_body"),
	};
	char variable[MAX_VM_NAME];
	u64 klass, offset;

	snprintf(variable, sizeof(variable), "_klasses[static_cast<int>(vmClassID::%s_klass_knum)]",
		 class);
	klass = hotspot__get(vm, 0, "vmClasses", variable);
	search.symbols = hotspot__get(vm, klass, "InstanceKlass", "_constants") +
			 size_of(vm, "ConstantPool");

	offset = hotspot__has(vm, "InstanceKlass", "_fields") ? search_array(vm, klass, &search) :
								search_stream(vm, klass, &search);
	return offset ?: hotspot__refuse(vm, "a class lacks the field", name);
}
