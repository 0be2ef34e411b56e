// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file decides which bytes of the final object of an expression to copy, and what they
 * mean.
 */
#include "resolve/show.h"
#include "resolve/text.h"
#include "resolve/wrapper.h"

/* This is [N] for a text with a length, if the expression has no TYPE. */
#define COUNTED_SIZE	256

int object__place(struct object *o, u64 size, struct place *place)
{
	if (o->adjust)
		return object__fail(o, "this cast moves the pointer; go on to a member");

	place->chain = o->chain;
	place->size = size;
	return object__reach(o, 0, size, &place->chain.path);
}

/* Make @place what the pointer @o points to. */
static int place_behind(struct object *o, u64 size, struct place *place)
{
	int err = object__place(o, o->program->word, place);

	chain__load(&place->chain, 0);
	place->size = size;
	return err;
}

static const char *kind_of(struct object *o)
{
	if (object__is_pointer(o))
		return "pointer";
	if (object__is_array(o))
		return "array";
	return object__is_struct(o) ? "structure" : "number";
}

/* :bytes, and the records of runtimes, take an object as it lies in memory. */
static int show_raw(struct object *o, const struct expression *expr, struct place *place)
{
	u64 size, word = o->program->word;
	int err = expr->size ? 0 : object__complete(o);

	size = object__size(o);
	place->type = expr->has_type ? expr->type : USERDATA_TYPE_BYTES;
	if (err || o->bit_size)
		return err ?: object__fail(o, "a bit field is an integer");

	if (expr->type == USERDATA_TYPE_OTEL && size == word)
		return place_behind(o, expr->size ?: OTEL_DEFAULT_SIZE, place);
	if (expr->type == USERDATA_TYPE_OTEL)
		return object__place(o, expr->size ?: OTEL_DEFAULT_SIZE, place);

	/* If the user asks for more bytes than a pointer has, they are the bytes behind it. */
	if (object__is_pointer(o) && expr->size > word)
		return place_behind(o, expr->size, place);

	if (!size && !expr->size && !object__is_array(o))
		return object__fail(o, "this has no size, so there is nothing to read");
	return object__place(o, expr->size ?: size ?: DEFAULT_SIZE, place);
}

static bool is_signed(Dwarf_Die *type)
{
	Dwarf_Attribute attr;
	Dwarf_Word encoding;
	Dwarf_Die inner;
	Dwarf_Sword num;

	if (die__number(type, DW_AT_encoding, &encoding))
		return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ||
		       encoding == DW_ATE_signed_fixed;
	if (dwarf_tag(type) != DW_TAG_enumeration_type)
		return false;
	if (die__type(type, &inner))
		return dwarf_tag(&inner) == DW_TAG_base_type && is_signed(&inner);

	die__for_each_child(type, &inner) {
		if (dwarf_attr(&inner, DW_AT_const_value, &attr) &&
		    dwarf_whatform(&attr) == DW_FORM_sdata && !dwarf_formsdata(&attr, &num) &&
		    num < 0)
			return true;
	}
	return false;
}

/* Compilers write a negative number with as many bits as its type has, or with 64. */
static int add_names(struct object *o, Dwarf_Die *type, struct place *place)
{
	unsigned int unused = 64 - 8 * min_t(u64, die__size(type) ?: 8, 8);
	Dwarf_Word num;
	Dwarf_Die child;

	die__for_each_child(type, &child) {
		if (dwarf_tag(&child) != DW_TAG_enumerator ||
		    !die__number(&child, DW_AT_const_value, &num))
			continue;

		num <<= unused;
		num = place->type == USERDATA_TYPE_SIGNED && is_signed(type) ?
		      (u64)((s64)num >> unused) : num >> unused;
		if (enum__add(&place->names, num, die__name(&child)))
			return error__no_memory(&o->program->error);
	}
	return 0;
}

static int place_integer(struct object *o, u64 size, struct place *place)
{
	const struct storage_piece *piece = object__piece(o, 0, size);

	if (piece && piece->is_choice && piece->offset == o->offset && !o->bit_size) {
		place->chain = o->chain;
		chain__add(&place->chain, piece->address);
		place->size = size;
		place->form = FORM_CHOICE;
		memcpy(place->choices, piece->choices, sizeof(place->choices));
		return 0;
	}

	place->bit_offset = o->bit_offset;
	place->bit_size = o->bit_size;
	return object__place(o, size, place);
}

static bool is_float(struct object *o)
{
	return !o->stars && die__encoding(&o->type) == DW_ATE_float;
}

static int show_as_number(struct object *o, const struct expression *expr, struct place *place)
{
	u64 size = object__size(o);
	bool scalar = !object__is_struct(o) && !object__is_array(o);

	place->type = expr->type;
	if (expr->type == USERDATA_TYPE_FLOAT && scalar) {
		if (!is_float(o) || (size != sizeof(float) && size != sizeof(double)))
			return object__fail(o, "this is neither a float nor a double");
		return object__place(o, size, place);
	}

	if (is_float(o) && expr->size < min_t(u64, size, sizeof(u64)))
		return object__fail(o, "this is a floating-point number; leave out the type");

	/* A wider type than the variable's would take in its neighbour. */
	if (o->bit_size || (size && size < expr->size)) {
		if (!is_integer_size(size) || expr->type == USERDATA_TYPE_FLOAT)
			return object__fail(o, "this %s has only %u bytes", kind_of(o),
					    (unsigned int)size);
		return place_integer(o, size, place);
	}
	return place_integer(o, expr->size, place);
}

/* Get the type of the elements of the pointer or array @o. Returns false for void. */
static bool element_of(struct object *o, Dwarf_Die *element)
{
	*element = o->type;
	return o->stars || die__type(&o->type, element);
}

static bool is_row(struct object *o)
{
	return object__is_pointer(o) ? o->stars < 2 :
	       object__is_array(o) && die__dimension(&o->type, o->indexed + 1) < 0;
}

/* Are the first bytes of @type those of an array of bytes? */
static bool starts_with_bytes(Dwarf_Die type)
{
	struct die_member first;

	for (int i = 0; i < MAX_NESTING && die__is_struct(&type); i++) {
		if (!die__next_member(&type, &(Dwarf_Die) { }, &first) || first.bits)
			return false;
		type = first.type;
	}
	return dwarf_tag(&type) == DW_TAG_array_type && die__type(&type, &type) &&
	       die__is_byte(&type);
}

static int place_string(struct object *o, const struct expression *expr, struct place *place)
{
	u64 size = min_t(u64, object__size(o), ARRAY_TEXT_SIZE);

	place->type = USERDATA_TYPE_STRING;
	if (object__is_pointer(o))
		return place_behind(o, expr->size ?: DEFAULT_SIZE, place);

	size = expr->size ?: size ?: DEFAULT_SIZE;
	place->is_whole = size == object__size(o);
	return object__place(o, size, place);
}

static int show_as_text(struct object *o, const struct expression *expr, struct place *place)
{
	Dwarf_Die type = o->type;
	bool fits;

	if (o->bit_size)
		return object__fail(o, "a bit field is an integer");

	if (expr->type == USERDATA_TYPE_SLICE)
		return object__fail(o,
				    "this %s has no length that its type shows\nFor a pointer with a length in the next word, write +0(...):slice.",
				    kind_of(o));

	/* A void pointer may point to anything. */
	if (object__is_pointer(o))
		fits = is_row(o) && (!element_of(o, &type) || die__is_byte(&type) ||
				     starts_with_bytes(type));
	else
		fits = die__is_byte(&type) || starts_with_bytes(type);

	if (!fits)
		return object__fail(o, "this %s is not text; name a member, or use bytes[N]",
				    kind_of(o));
	return place_string(o, expr, place);
}

static int show_untyped(struct object *o, const struct expression *expr, struct place *place)
{
	int moved = object__discriminant(o, &place->names);
	u64 size = object__size(o);
	Dwarf_Die element;

	if (moved < 0)
		return moved;

	if (is_row(o) && element_of(o, &element) && die__is_char(&element))
		return place_string(o, expr, place);

	if (object__is_pointer(o)) {
		place->type = USERDATA_TYPE_HEX;
		return object__place(o, size, place);
	}

	if (object__is_struct(o) || object__is_array(o) || !is_integer_size(size) ||
	    die__encoding(&o->type) == DW_ATE_complex_float) {
		if (object__may_be_text(o))
			program__note(o->program,
				      "'%s' is shown as bytes; if it is a text and its length, add :slice",
				      expr->text);
		enum__exit(&place->names);
		return show_raw(o, expr, place);
	}

	if (is_float(o)) {
		place->type = size < sizeof(float) ? USERDATA_TYPE_HEX : USERDATA_TYPE_FLOAT;
		return object__place(o, size, place);
	}

	place->type = !moved && is_signed(&o->type) ? USERDATA_TYPE_SIGNED : USERDATA_TYPE_UNSIGNED;
	return add_names(o, o->names.addr ? &o->names : &o->type, place) ?:
	       place_integer(o, size, place);
}

/* Take off wrappers. Returns 1 if what is inside is a text, and @place has been made that. */
static int unwrap_to_text(struct object *o, enum text_mode mode, struct place *place)
{
	for (int i = 0; i < MAX_NESTING; i++) {
		int moved = object__text(o, mode, place);

		if (moved)
			return moved;

		moved = object__unwrap(o);
		if (moved <= 0)
			return moved;
	}
	return 0;
}

/*
 * A pointer stands for the string that it points to, as a char * does. A reference
 * also stands for a number. A pointer to anything else is an address.
 */
static int text_behind(struct object *o, enum text_mode mode, struct place *place)
{
	struct object inner = *o;

	for (int i = 0; i < MAX_NESTING && object__is_pointer(&inner); i++) {
		bool borrow = object__is_borrow(&inner);
		int text;

		if ((i && !borrow) || object__deref(&inner))
			break;

		text = unwrap_to_text(&inner, borrow || mode > TEXT_DEFAULT ?
				      mode : TEXT_STRICT, place);
		if (text)
			return text == USERDATA_ERR_REFUSED && !borrow ? 0 : text;
		if (!borrow)
			break;
		if (!object__is_struct(&inner))
			*o = inner;
	}
	return 0;
}

int object__show(struct object *o, const struct expression *expr, struct place *place)
{
	bool number = expr->has_type && userdata_type__is_number(expr->type);
	enum text_mode mode = TEXT_DEFAULT;
	int text;

	if (expr->has_type) {
		o->pos = expr->type_pos;
		if (expr->type == USERDATA_TYPE_OTEL || expr->type == USERDATA_TYPE_BYTES)
			return show_raw(o, expr, place);

		if (!number)
			mode = expr->type == USERDATA_TYPE_SLICE ? TEXT_SLICE :
								   TEXT_STRING;
	}

	/* As a number, a pointer is its address. */
	text = number && object__is_pointer(o) ? 0 : unwrap_to_text(o, mode, place);
	if (!text && !number)
		text = text_behind(o, mode, place);

	if (number && (text > 0 || text == USERDATA_ERR_NEEDS_PROCESS))
		return object__fail(o, "this is a text; leave out the type, or name a member");
	if (text < 0)
		return text;

	if (text) {
		place->size = expr->size ?: expr->has_type ? DEFAULT_SIZE : COUNTED_SIZE;
		return 0;
	}

	if (!expr->has_type)
		return show_untyped(o, expr, place);
	return number ? show_as_number(o, expr, place) : show_as_text(o, expr, place);
}
