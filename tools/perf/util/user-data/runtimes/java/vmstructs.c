// SPDX-License-Identifier: GPL-2.0
/*
 * What HotSpot says of itself. For its debuggers, it exports tables of its C++ classes
 * and their members. By way of those, a loaded Java class lists its fields.
 */
#include <stdio.h>
#include <string.h>

#include "user-data/program/find.h"
#include "user-data/runtimes/java/java.h"

#define member hotspot__member

#define MAX_ENTRIES	8192
#define MAX_NAME	128

/* Before 21, a field is this many u16, with a tag below its offset. */
#define FIELD_SLOTS	6
#define FIELD_NAME	1
#define FIELD_OFFSET	4
#define FIELD_TAG_BITS	2

/* From then on it is numbers, with one more for each of these flags. */
#define FIELD_EXTRAS	0x15
/* A number ends with the first byte that is at most this; no byte is 0. */
#define LAST_LOW	191

u64 hotspot__refuse(struct hotspot *vm, const char *what, const char *name)
{
	vm->err = vm->err ?: user_data_target__refuse(vm->target,
						      "HotSpot %d is not a known version: %s %s",
						      vm->major, what, name);
	return 0;
}

u64 hotspot__read(struct hotspot *vm, u64 addr, size_t size)
{
	u64 num = 0;

	/* Both architectures are little-endian. */
	vm->err = vm->err ?: user_data_target__read(vm->target, addr, &num, size);
	return vm->err ? 0 : num;
}

static u64 word(struct hotspot *vm, u64 addr)
{
	return hotspot__read(vm, addr, sizeof(u64));
}

static bool is_text(struct hotspot *vm, u64 addr, const char *text, size_t size)
{
	char found[MAX_NAME];

	return !vm->err && size <= sizeof(found) &&
	       !user_data_target__read(vm->target, addr, found, size) && !memcmp(found, text, size);
}

static bool is_string(struct hotspot *vm, u64 addr, const char *string)
{
	return is_text(vm, addr, string, strlen(string) + 1);
}

/* The value of the variable gHotSpotVM@table@what. */
static u64 exported(struct hotspot *vm, const char *table, const char *what)
{
	struct user_data_symbol symbol;
	char name[MAX_NAME];
	u64 addr = 0;

	snprintf(name, sizeof(name), "gHotSpotVM%s%s", table, what);
	if (user_data_module__find(vm->module, name, &symbol))
		return hotspot__refuse(vm, "it has no", name);

	vm->err = vm->err ?: user_data_target__address(vm->target, &symbol, &addr);
	return word(vm, addr);
}

/*
 * The address of the entry for @type, and any @name, in the table of Structs or Types;
 * or 0. Its place is the same in each process, and is noted as one more than its index.
 */
static u64 find_entry(struct hotspot *vm, const char *table, const char *type, const char *name)
{
	static const char kind;
	u64 entries = exported(vm, table, "s"), stride = exported(vm, table, "EntryArrayStride");
	u64 type_at = exported(vm, table, "EntryTypeNameOffset"), place = 0, *known;
	u64 name_at = name ? exported(vm, table, "EntryFieldNameOffset") : 0;
	char key[2 * MAX_NAME];

	snprintf(key, sizeof(key), "%s::%s", type, name ?: "");
	known = user_data_file__memo(vm->module->file, &kind, key);

	for (u64 i = 0, text; !known && !place && i < MAX_ENTRIES; i++) {
		text = word(vm, entries + i * stride + type_at);
		if (!text)
			break;

		if (is_string(vm, text, type) &&
		    (!name || is_string(vm, word(vm, entries + i * stride + name_at), name)))
			place = i + 1;
	}

	if (!vm->err && !known && !place && !vm->started)
		vm->err = user_data_target__fail(vm->target, USER_DATA_NOT_READY,
						 "this JVM does not describe %s yet", key);
	if (vm->err)
		return 0;

	if (known) {
		place = *known;
	} else {
		known = user_data_file__add_memo(vm->module->file, &kind, key, sizeof(*known));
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
	return word(vm, entry + exported(vm, "Struct",
					 is_static ? "EntryAddressOffset" : "EntryOffsetOffset"));
}

static u64 size_of(struct hotspot *vm, const char *type)
{
	u64 entry = find_entry(vm, "Type", type, NULL);

	if (!entry)
		return hotspot__refuse(vm, "it does not describe", type);
	return word(vm, entry + exported(vm, "Type", "EntrySizeOffset"));
}

bool hotspot__flag(struct hotspot *vm, const char *name, bool otherwise)
{
	u64 flag = word(vm, member(vm, "JVMFlag", "flags")), size = size_of(vm, "JVMFlag");
	u64 nr = word(vm, member(vm, "JVMFlag", "numFlags"));
	u64 name_at = member(vm, "JVMFlag", "_name"), value_at = member(vm, "JVMFlag", "_addr");

	for (u64 i = 0; !vm->err && i < nr && i < MAX_ENTRIES; i++, flag += size) {
		if (is_string(vm, word(vm, flag + name_at), name))
			return hotspot__read(vm, word(vm, flag + value_at), 1);
	}
	return otherwise;
}

/* A search for a field in the constant pool of its class. */
struct search {
	const char	*name;
	u64		symbols, length_at, body_at;
};

static bool is_wanted(struct hotspot *vm, const struct search *search, u64 index)
{
	u64 symbol = word(vm, search->symbols + index * sizeof(u64));

	return hotspot__read(vm, symbol + search->length_at, sizeof(u16)) == strlen(search->name) &&
	       is_text(vm, symbol + search->body_at, search->name, strlen(search->name));
}

static u64 search_array(struct hotspot *vm, u64 klass, const struct search *search)
{
	u64 at = word(vm, klass + member(vm, "InstanceKlass", "_fields")) +
		 member(vm, "Array<u2>", "_data");
	u64 nr = hotspot__read(vm, klass + member(vm, "InstanceKlass", "_java_fields_count"),
			       sizeof(u16));

	for (; nr-- && !vm->err; at += FIELD_SLOTS * sizeof(u16)) {
		if (is_wanted(vm, search, hotspot__read(vm, at + FIELD_NAME * sizeof(u16), 2)))
			return hotspot__read(vm, at + FIELD_OFFSET * sizeof(u16), sizeof(u32)) >>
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
	u64 at = word(vm, klass + member(vm, "InstanceKlass", "_fieldinfo_stream")) +
		 member(vm, "Array<u1>", "_data");
	u32 nr = take_number(vm, &at);

	/* How many the VM has added after those. */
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
		.length_at	= member(vm, "Symbol", "_length"),
		.body_at	= member(vm, "Symbol", "_body"),
	};
	char variable[MAX_NAME];
	u64 klass, offset;

	snprintf(variable, sizeof(variable), "_klasses[static_cast<int>(vmClassID::%s_klass_knum)]",
		 class);
	klass = word(vm, member(vm, "vmClasses", variable));
	search.symbols = word(vm, klass + member(vm, "InstanceKlass", "_constants")) +
			 size_of(vm, "ConstantPool");

	offset = hotspot__has(vm, "InstanceKlass", "_fields") ? search_array(vm, klass, &search) :
								search_stream(vm, klass, &search);
	return offset ?: hotspot__refuse(vm, "a class lacks the field", name);
}
