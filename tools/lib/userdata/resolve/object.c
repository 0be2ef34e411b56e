// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file has the moves that expressions are made of, such as to a member or through a
 * pointer.
 */
#include "resolve/object.h"

u64 object__size(struct object *o)
{
	Dwarf_Die element;
	u64 size;
	s64 n;

	if (o->unit || object__is_pointer(o))
		return o->unit ?: o->program->word;
	if (!o->indexed)
		return die__size(&o->type);

	size = die__type(&o->type, &element) ? die__size(&element) : 0;
	for (unsigned int i = o->indexed; (n = die__dimension(&o->type, i)) >= 0; i++)
		size *= n;
	return size;
}

const struct storage_piece *object__piece(struct object *o, u64 offset, u64 size)
{
	for (unsigned int i = 0; o->storage && i < o->storage->nr; i++) {
		const struct storage_piece *piece = &o->storage->pieces[i];
		u64 at = o->offset + offset - piece->offset;

		if (at < piece->size && size <= piece->size - at)
			return piece;
	}
	return NULL;
}

int object__reach(struct object *o, u64 offset, u64 size, struct path *path)
{
	const struct storage_piece *piece = object__piece(o, offset, size);

	if (o->storage && (!piece || piece->is_choice))
		return object__fail(o,
				    "'%s' has been optimized into pieces, and this is not in one\nName a member that the program reads, or make it volatile.",
				    o->found->match->name);

	*path = o->chain.path;
	path__add(path, o->offset + offset);
	if (piece)
		path__add(path, piece->address - piece->offset);
	return 0;
}

int object__complete(struct object *o)
{
	const char *problem = debug_info__problem(o->dwarf);
	struct near_names rivals = { };
	int err = o->stars ? 0 : debug_info__complete(o->dwarf, &o->type, &rivals);
	char *name;

	if (!err)
		return 0;

	name = die__scoped_name(&o->type);
	if (err == -ENOTUNIQ)
		err = object__fail(o, "DWARF has no single definition of '%s'; cast to one of: %s",
				   name ?: "", rivals.text);
	else
		err = object__fail(o, "DWARF has no definition of '%s'%s%s\n%s", name ?: "",
				   problem ? ": " : "", problem ?: "",
				   "Build the file that defines it with -g, or use +OFFSET(...).");
	free(name);
	return err;
}

void object__retype(struct object *o, Dwarf_Die *type, u64 offset)
{
	o->type = *type;
	o->offset += offset;
	o->stars = 0;
	o->adjust = 0;
	o->names.addr = NULL;
	o->indexed = 0;
	o->unit = 0;
	o->bit_offset = 0;
	o->bit_size = 0;
	o->spot.member.name = NULL;
}

int object__load(struct object *o)
{
	unsigned int stars = o->stars;
	Dwarf_Die type = o->type;
	int err;

	if (!stars && !die__type(&type, &type))
		return object__fail(o, "this is a void pointer; cast it, as in ((struct s *)p)->m");

	err = object__reach(o, 0, o->program->word, &o->chain.path);
	if (err)
		return err;

	chain__load(&o->chain, 0);
	o->storage = NULL;
	o->offset = 0;
	object__retype(o, &type, o->adjust);
	o->stars = stars ? stars - 1 : 0;
	return 0;
}

int object__advance(struct object *o, u64 index)
{
	u64 offset;

	if (__builtin_mul_overflow(index, object__size(o), &offset) || index >= INT64_MAX ||
	    offset > INT64_MAX)
		return object__fail(o, "cannot tell where this element is");

	o->offset += offset;
	return 0;
}

int object__enter(struct object *o, const struct spot *spot)
{
	struct spot own = *spot;
	u64 bits = own.member.bits, width = own.member.width, unit, shift;

	if (own.member.is_static) {
		char *scope = die__tidy_name(&own.parent);

		object__fail(o, "this member is static; write %s::%s", scope ?: "",
			     own.member.name);
		free(scope);
		return USERDATA_ERR_REFUSED;
	}
	if (own.member.unplaced)
		return object__fail(o, "'%s' is in a virtual base class, which has no fixed offset",
				    *own.member.name ? own.member.name :
						       die__name(&own.member.type));

	/* Only in a packed structure does a bit field cross its type's units. */
	unit = width ? die__size(&own.member.type) * 8 : 8;
	if (!unit || bits % unit + width > unit) {
		shift = bits % 8;
		for (unit = 8; unit < shift + width && unit <= 64;)
			unit *= 2;
	} else {
		shift = bits % unit;
	}

	if (unit > 64)
		return object__fail(o, "'%s' spans more than 64 bits", own.member.name);

	object__retype(o, &own.member.type, (bits - shift) / 8);
	o->spot = own;
	if (width) {
		o->unit = unit / 8;
		o->bit_offset = shift;
		o->bit_size = width;
	}
	return 0;
}

int object__require(struct object *o, struct object *tag, struct object *minus, u64 first, u64 span)
{
	struct check *check = &o->chain.checks[o->chain.nr_checks];
	u64 size = object__size(tag);

	if (o->chain.nr_checks == MAX_GUARDS)
		return object__fail(o, "too many optional values and bounds on the way: at most %d",
				    MAX_GUARDS);
	if (!is_integer_size(size) || tag->bit_size)
		return object__fail(o, "cannot tell when '%s' has a value", die__name(&o->type));

	o->chain.nr_checks++;
	*check = (struct check) {
		.size		= size,
		.has_minus	= minus,
		.guard		= {
			.value		= first,
			.span		= span,
			.is_range	= true,
			.state		= USERDATA_NULL,
		},
	};
	return object__reach(tag, 0, size, &check->path) ?:
	       (minus ? object__reach(minus, 0, size, &check->minus) : 0);
}

struct search {
	struct debug_info	*dwarf;
	enum member_search	how;
	const char		*name;
	struct spot		*spot;
	struct near_names	*near;
};

static bool is_wanted(struct search *s, struct die_member *member)
{
	Dwarf_Die pointee;

	if (s->how == SEARCH_BASE) {
		char *name = member->is_base ? die__tidy_name(&member->type) : NULL;
		bool fits = name && name__fit(name, s->name);

		free(name);
		return fits;
	}

	if (s->near)
		near_names__suggest(s->near, member->name, s->name);
	if (strcmp(member->name, s->name))
		return false;

	return s->how != SEARCH_POINTER ||
	       (die__is_pointer(&member->type) && (!die__type(&member->type, &pointee) ||
						   dwarf_tag(&pointee) != DW_TAG_subroutine_type));
}

/* Search the type of the member @outer, whose offset counts from where the search began. */
static unsigned int search_in(struct search *s, struct die_member outer, int depth)
{
	bool nested = s->how == SEARCH_NESTED || s->how == SEARCH_POINTER;
	struct near_names unused = { };
	struct die_member member;
	unsigned int nr = 0;
	Dwarf_Die child;

	if (depth++ == MAX_NESTING || !die__is_struct(&outer.type) ||
	    debug_info__complete(s->dwarf, &outer.type, &unused))
		return 0;

	/* A class's own members, static ones too, hide those of its bases. */
	for (int inside = 0; inside < 2 && !nr; inside++) {
		die__for_each_child(&outer.type, &child) {
			if (!die__member(&child, &member) &&
			    (!member.is_static || inside || s->how != SEARCH_MEMBER))
				continue;

			member.bits += outer.bits;
			member.unplaced |= outer.unplaced;
			if (inside) {
				if (nested || !*member.name)
					nr += search_in(s, member, depth);
			} else if (is_wanted(s, &member)) {
				*s->spot = (struct spot) {
					member, outer.type, (member.bits - outer.bits) / 8,
				};
				nr++;
			}
		}
	}
	return nr;
}

unsigned int object__search(struct object *o, enum member_search how, const char *name,
			    struct spot *spot, struct near_names *near)
{
	struct search s = { o->dwarf, how, name, spot, near };

	return o->stars ? 0 : search_in(&s, (struct die_member) { .type = o->type }, 0);
}
