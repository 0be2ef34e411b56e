// SPDX-License-Identifier: GPL-2.0
/* The moves that any expression is made of: to a member, through a pointer, past a guard. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "user-data/format/item.h"
#include "user-data/plan/object.h"
#include "user-data/plan/types.h"
#include "user-data/program/debug.h"

u64 object__size(struct user_data_object *o)
{
	Dwarf_Die element;
	u64 size;
	s64 n;

	if (o->unit || object__is_pointer(o))
		return o->unit ?: o->target->word;
	if (!o->indexed)
		return die__size(&o->type);

	size = die__type(&o->type, &element) ? die__size(&element) : 0;
	for (unsigned int i = o->indexed; (n = die__dimension(&o->type, i)) >= 0; i++)
		size *= n;
	return size;
}

const struct user_data_piece *object__piece(struct user_data_object *o, u64 offset, u64 size)
{
	for (unsigned int i = 0; o->location && i < o->location->nr; i++) {
		const struct user_data_piece *piece = &o->location->pieces[i];
		u64 at = o->offset + offset - piece->offset;

		if (at < piece->size && size <= piece->size - at)
			return piece;
	}
	return NULL;
}

int object__reach(struct user_data_object *o, u64 offset, u64 size, struct user_data_path *path)
{
	const struct user_data_piece *piece = object__piece(o, offset, size);

	if (o->location && (!piece || piece->is_choice))
		return object__fail(o, "'%s' has been optimized into pieces, %s\n%s",
				    o->found->match->name, "and this is not in one",
				    "Name a member that the program reads, or make it volatile.");

	*path = o->chain.path;
	user_data_path__add(path, o->offset + offset);
	if (piece)
		user_data_path__add(path, piece->address - piece->offset);
	return 0;
}

int object__complete(struct user_data_object *o)
{
	const char *problem = user_data_dwarf__problem(o->dwarf);
	struct user_data_names rivals = { };
	int err = o->stars ? 0 : user_data_dwarf__complete(o->dwarf, &o->type, &rivals);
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

void object__retype(struct user_data_object *o, Dwarf_Die *type, u64 offset)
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

int object__load(struct user_data_object *o)
{
	unsigned int stars = o->stars;
	Dwarf_Die type = o->type;
	int err;

	if (!stars && !die__type(&type, &type))
		return object__fail(o, "this is a void pointer; cast it, as in ((struct s *)p)->m");

	err = object__reach(o, 0, o->target->word, &o->chain.path);
	if (err)
		return err;

	user_data_chain__load(&o->chain, 0);
	o->location = NULL;
	o->offset = 0;
	object__retype(o, &type, o->adjust);
	o->stars = stars ? stars - 1 : 0;
	return 0;
}

static int refuse_static(struct user_data_object *o, struct user_data_spot *spot)
{
	char *scope = die__tidy_name(&spot->parent);
	int err = object__fail(o, "this member is static; write %s::%s", scope ?: "",
			       spot->member.name);

	free(scope);
	return err;
}

int object__enter(struct user_data_object *o, const struct user_data_spot *spot)
{
	struct user_data_spot own = *spot;
	u64 bits = own.member.bits, width = own.member.width, unit, shift;

	if (own.member.is_static)
		return refuse_static(o, &own);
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

int object__require(struct user_data_object *o, struct user_data_object *tag,
		    struct user_data_object *minus, u64 first, u64 span)
{
	struct user_data_check *check = &o->chain.checks[o->chain.nr_checks];
	u64 size = object__size(tag);

	if (o->chain.nr_checks == USER_DATA_MAX_GUARDS)
		return object__fail(o, "too many optional values and bounds on the way: at most %d",
				    USER_DATA_MAX_GUARDS);
	if (!user_data__is_integer_size(size) || tag->bit_size)
		return object__fail(o, "cannot tell when '%s' has a value", die__name(&o->type));

	o->chain.nr_checks++;
	*check = (struct user_data_check) {
		.size		= size,
		.has_minus	= minus,
		.guard		= {
			.value		= first,
			.span		= span,
			.is_range	= true,
			.state		= USER_DATA_NULL,
		},
	};
	return object__reach(tag, 0, size, &check->path) ?:
	       (minus ? object__reach(minus, 0, size, &check->minus) : 0);
}

struct search {
	struct user_data_dwarf	*dwarf;
	enum user_data_search	how;
	const char		*name;
	struct user_data_spot	*spot;
	struct user_data_names	*near;
};

static bool is_base_called(struct user_data_member *member, const char *wanted)
{
	char *name = member->is_base ? die__tidy_name(&member->type) : NULL;
	bool fits = name && user_data_name__fit(name, wanted);

	free(name);
	return fits;
}

static bool is_wanted(struct search *s, struct user_data_member *member)
{
	Dwarf_Die target;

	if (s->how == USER_DATA_SEARCH_BASE)
		return is_base_called(member, s->name);

	if (s->near)
		user_data_names__suggest(s->near, member->name, s->name);
	if (strcmp(member->name, s->name))
		return false;

	return s->how != USER_DATA_SEARCH_POINTER ||
	       (die__is_pointer(&member->type) && (!die__type(&member->type, &target) ||
						   dwarf_tag(&target) != DW_TAG_subroutine_type));
}

/* @outer is the member whose type is looked in, with its offset from where the search began. */
static unsigned int search_in(struct search *s, struct user_data_member outer, int depth)
{
	bool nested = s->how == USER_DATA_SEARCH_NESTED || s->how == USER_DATA_SEARCH_POINTER;
	struct user_data_names unused = { };
	struct user_data_member member;
	unsigned int nr = 0;
	Dwarf_Die child;

	if (depth++ == USER_DATA_MAX_NESTING || !die__is_struct(&outer.type) ||
	    user_data_dwarf__complete(s->dwarf, &outer.type, &unused))
		return 0;

	/* A class's own members, static ones too, hide those of its bases. */
	for (int inside = 0; inside < 2 && !nr; inside++) {
		die__for_each_child(&outer.type, &child) {
			if (!die__member(&child, &member) &&
			    (!member.is_static || inside || s->how != USER_DATA_SEARCH_MEMBER))
				continue;

			member.bits += outer.bits;
			member.unplaced |= outer.unplaced;
			if (inside) {
				if (nested || !*member.name)
					nr += search_in(s, member, depth);
			} else if (is_wanted(s, &member)) {
				*s->spot = (struct user_data_spot) {
					member, outer.type, (member.bits - outer.bits) / 8,
				};
				nr++;
			}
		}
	}
	return nr;
}

unsigned int object__search(struct user_data_object *o, enum user_data_search how, const char *name,
			    struct user_data_spot *spot, struct user_data_names *near)
{
	struct search s = { o->dwarf, how, name, spot, near };

	return o->stars ? 0 : search_in(&s, (struct user_data_member) { .type = o->type }, 0);
}
