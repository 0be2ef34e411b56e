// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file applies the operators of an expression to a variable that DWARF describes. */
#include <inttypes.h>
#include <stdio.h>

#include "resolve/show.h"
#include "resolve/steps.h"
#include "resolve/wrapper.h"

/* After this refusal, the member may still be found in what is around the object. */
#define NO_MEMBER	(-ENOENT)
/* Through a pointer, a structure of Go can embed itself. */
#define MAX_EMBEDDING	6

static int no_member(struct object *o, const char *name, struct near_names *near)
{
	const char *type = *die__name(&o->type) ? die__name(&o->type) : "the structure";

	object__fail(o, "'%.200s' has no member '%s'", type, name);
	near_names__offer(near, &o->program->error);
	return NO_MEMBER;
}

/* For "Base::name", move to that base, and leave only the name in *@name. */
static int enter_base(struct object *o, const char **name)
{
	const char *colon = strrchr(*name, ':');
	char base[USERDATA_MAX_TEXT + 1];
	struct spot spot;
	unsigned int nr;

	scnprintf(base, sizeof(base), "%.*s", (int)(colon - 1 - *name), *name);
	*name = colon + 1;
	if (name__fit(die__name(&o->type), base))
		return 0;

	nr = object__search(o, SEARCH_BASE, base, &spot, NULL);
	if (nr == 1)
		return object__enter(o, &spot);

	object__fail(o, "'%.200s' has %s base '%s'", die__name(&o->type),
		     nr ? "more than one" : "no", base);
	return nr ? USERDATA_ERR_REFUSED : NO_MEMBER;
}

/* Count the fields called @name that are @depth embeddings down. @via gets a step towards one. */
static unsigned int count_promoted(Dwarf_Die type, const char *name, int depth,
				   struct die_member *via)
{
	struct die_member member, below;
	unsigned int nr = 0, more;

	if (die__is_pointer(&type) && !die__type(&type, &type))
		return 0;

	die__for_each_member(&type, &member) {
		if (depth && !member.is_embedded)
			continue;

		more = depth ? count_promoted(member.type, name, depth - 1, &below) :
			       !strcmp(member.name, name);
		if (more)
			*via = member;
		nr += more;
	}
	return nr;
}

/* Move to the embedded structure that @name is promoted from: in Go, the shallowest counts. */
static int enter_embedded(struct object *o, const char *name)
{
	if (die__language(&o->type) != DW_LANG_Go)
		return 0;

	for (int depth = 0; depth <= MAX_EMBEDDING; depth++) {
		struct spot spot = { .parent = o->type };
		unsigned int nr = count_promoted(o->type, name, depth, &spot.member);

		if (!nr)
			continue;
		if (!depth)
			break;
		if (nr > 1)
			return object__fail(o,
					    "'%.200s' embeds several fields '%s'; write, for instance, %s.%s",
					    die__name(&o->type), name, spot.member.name, name);

		spot.in_parent = spot.member.bits / 8;
		return object__enter(o, &spot) ?: (object__is_pointer(o) ? object__load(o) : 0) ?:
		       enter_embedded(o, name);
	}
	return 0;
}

static int own_member(struct object *o, const char *name)
{
	struct near_names near = { };
	struct spot spot;
	char field[32];
	unsigned int nr;
	int err = object__complete(o) ?: (strchr(name, ':') ? enter_base(o, &name) : 0) ?:
		  enter_embedded(o, name) ?: object__variant(o, name);

	if (err)
		return min(err, 0);

	/* The fields of a tuple of Rust are called __0, __1 and so on. */
	scnprintf(field, sizeof(field), "__%s", name);
	nr = object__search(o, SEARCH_MEMBER, isdigit(*name) ? field : name, &spot, &near);
	if (nr > 1 && !spot.member.unplaced)
		return object__fail(o,
				    "several bases of '%.200s' have a member '%s'; write, for instance, %s::%s",
				    die__name(&o->type), name, die__name(&spot.parent), name);

	return nr ? object__enter(o, &spot) : no_member(o, name, &near);
}

/**
 * struct way - how an object has been reached from the one that a member was asked of
 * @depth: by how many moves
 * @loaded: one of those moves has followed a pointer
 * @may_load: the next move may follow a pointer
 */
struct way {
	int	depth;
	bool	loaded, may_load;
};

/*
 * '.' goes through a pointer as well, as it does in Go and Rust, and both '.' and '->' go
 * through wrappers. The wrappers of the standard libraries have members called "value", "data"
 * and "ptr", which must not be taken for the members of what they hold.
 */
static int follow_member(struct object *o, const struct step *step, struct way way)
{
	bool arrow = !way.depth++ && step->kind == STEP_ARROW;
	struct object inner = *o, outer = *o;
	int err = NO_MEMBER, wraps = 0, own;
	struct userdata_error why;
	bool std, points;

	if (object__is_pointer(o) && (way.may_load || object__is_borrow(o)) &&
	    way.depth < MAX_NESTING) {
		way.may_load = object__is_borrow(o);
		way.loaded |= o->stars || !die__is_reference(&o->type);
		return object__deref(o) ?: follow_member(o, step, way);
	}

	if (!object__is_struct(o) || way.depth >= MAX_NESTING) {
		object__fail(o, "this is not a structure, so it has no member '%s'", step->name);
		return NO_MEMBER;
	}

	std = object__is_std(o, "");
	if (!std && !arrow) {
		err = own_member(&outer, step->name);
		if (err != NO_MEMBER || way.loaded)
			goto out;
	}

	why = o->program->error;
	wraps = object__unwrap(&inner);
	points = std || object__is_pointer(&inner);
	if (wraps > 0) {
		way.may_load = true;
		own = follow_member(&inner, step, way);
		if (own != NO_MEMBER) {
			*o = inner;
			return own;
		}
	}

	/* Of the two failures, report the one about the type that the user has named. */
	if (!std && !arrow) {
		o->program->error = why;
		return NO_MEMBER;
	}

	why = o->program->error;
	err = own_member(&outer, step->name);
	if (wraps && (err == NO_MEMBER || (arrow && points))) {
		o->program->error = why;
		return min(wraps, NO_MEMBER);
	}

	if (!err && arrow)
		return object__fail(o, "this is not a pointer; use '.%s'", step->name);
out:
	*o = outer;
	return err;
}

static int index_array(struct object *o, u64 index)
{
	s64 length = die__dimension(&o->type, o->indexed);
	Dwarf_Die element;

	/* A length of 1 is the old way to write an open array. */
	if (length > 1 && index >= (u64)length)
		return object__fail(o, "the array has only %" PRId64 " elements", length);

	if (die__dimension(&o->type, ++o->indexed) >= 0)
		return 0;

	if (!die__type(&o->type, &element))
		return object__fail(o, "cannot tell where this element is");

	object__retype(o, &element, 0);
	return 0;
}

/* Is @o a pointer that "[N]" goes through, rather than counts from? */
static bool is_passed(struct object *o)
{
	Dwarf_Die pointee;

	if (o->stars || !die__is_pointer(&o->type) || !die__type(&o->type, &pointee))
		return false;

	if (die__language(&o->type) == DW_LANG_Go)
		return dwarf_tag(&pointee) == DW_TAG_array_type;
	return object__is_borrow(o);
}

static int follow_index(struct object *o, u64 index)
{
	bool passed = false;
	int moved = 1, err;

	for (int i = 0; moved > 0 && i < MAX_NESTING; i++) {
		moved = object__element(o, index);
		if (moved)
			return min(moved, 0);

		passed |= is_passed(o);
		moved = is_passed(o) ? object__deref(o) ?: 1 : object__unwrap(o);
	}
	if (moved < 0)
		return moved;

	/* To DWARF, a map or a channel is a pointer as well. */
	if (!o->stars && die__is_pointer(&o->type) && die__language(&o->type) == DW_LANG_Go)
		return object__fail(o, "in Go, only an array or a slice can be indexed");

	if (object__is_pointer(o))
		err = object__load(o);
	else if (object__is_array(o))
		err = index_array(o, index);
	else
		return passed && !index ? 0 :
					  object__fail(o, "this is neither an array nor a pointer");

	if (err || !index)
		return err;

	err = object__complete(o);
	if (!err && !object__size(o))
		return object__fail(o, "cannot tell where this element is");
	return err ?: object__advance(o, index);
}

/* Take off wrappers and references of C++. */
static int unwrap(struct object *o)
{
	for (int i = 0; i < MAX_NESTING; i++) {
		int moved = !o->stars && die__is_reference(&o->type) ? object__load(o) ?: 1 :
								       object__unwrap(o);

		if (moved <= 0)
			return moved;
	}
	return 0;
}

static int follow_star(struct object *o)
{
	bool optional = object__is_std(o, "optional<");
	int err = optional ? object__unwrap(o) : unwrap(o);

	if (err < 0 || optional)
		return min(err, 0);

	if (object__is_array(o))
		return index_array(o, 0);
	return object__is_pointer(o) ? object__deref(o) : object__fail(o, "this is not a pointer");
}

static int find_type(struct object *o, const struct step *cast, struct object *to)
{
	struct near_names names = { };
	struct debug_info *exe;
	int err;

	if (!strcmp(cast->name, "void"))
		return object__fail(o, "a cast to void has no use; name a type");

	err = debug_info__find_type(to->dwarf, cast, &to->type, &names);
	exe = err == -ENOENT ? module__dwarf(o->program->modules[0]) : NULL;
	if (exe && exe != to->dwarf) {
		elf_files__keep(o->program->files, o->program->modules[0]->file);
		to->dwarf = exe;
		err = debug_info__find_type(exe, cast, &to->type, &names);
	}

	if (err == -ENOTUNIQ)
		return object__fail(o, "several types are called '%s'; write one of: %s",
				    cast->name, names.text);
	if (err) {
		object__fail(o, "DWARF has no type '%s'", cast->name);
		return near_names__offer(&names, &o->program->error);
	}

	return die__peel(&to->type) ? 0 : object__fail(o, "'%s' is void", cast->name);
}

/* Get the offset of @base in @derived, or 0 if it is not one of its bases. */
static int base_offset(struct object *derived, struct object *base, u64 *offset)
{
	char *scoped = die__scoped_name(&base->type), *name = NULL;
	struct object moved = *derived;
	struct spot spot;
	unsigned int nr = 0;
	int err = 0;

	if (scoped && asprintf(&name, "::%s", scoped) >= 0) {
		name__tidy(name);
		nr = object__search(derived, SEARCH_BASE, name, &spot, NULL);
		free(name);
	}

	if (nr > 1)
		err = object__fail(derived, "'%.200s' is a base more than once", scoped);
	else if (nr)
		err = object__enter(&moved, &spot);

	free(scoped);
	*offset = moved.offset - derived->offset;
	return err;
}

static int cast_pointer(struct object *o, struct object *to, bool reinterpret)
{
	struct object from = *o, pointee = *to;
	u64 down = 0, up = 0;
	int err = 0;

	if (object__is_struct(o) || object__is_array(o) || object__size(o) != o->program->word ||
	    o->bit_size || die__encoding(&o->type) == DW_ATE_float)
		return object__fail(o, "only a pointer, or an integer of its size, casts to one");

	/* Between a class and its base, C++ moves the pointer. */
	if (!reinterpret && object__is_pointer(o) && !object__load(&from) &&
	    !object__load(&pointee) && object__is_struct(&from) && object__is_struct(&pointee))
		err = base_offset(&pointee, &from, &down) ?: base_offset(&from, &pointee, &up);

	to->adjust = o->adjust + up - down;
	*o = *to;
	return err;
}

static bool is_integer(struct object *o)
{
	Dwarf_Word encoding = die__encoding(&o->type);

	return !o->stars && (dwarf_tag(&o->type) == DW_TAG_enumeration_type ||
			     (encoding && encoding != DW_ATE_float &&
			      encoding != DW_ATE_complex_float));
}

static int follow_cast(struct object *o, const struct step *cast)
{
	int err = unwrap(o);
	struct object to = *o;

	err = err ?: find_type(o, cast, &to);
	if (err)
		return err;

	object__retype(&to, &to.type, 0);
	to.stars = cast->stars;
	if (object__is_pointer(&to))
		return cast_pointer(o, &to, cast->reinterpret);

	if (is_integer(o) && dwarf_tag(&to.type) == DW_TAG_enumeration_type) {
		o->names = to.type;
		return 0;
	}

	/* Allow only the casts that need no arithmetic on a little-endian machine. */
	if (!(is_integer(o) || object__is_pointer(o)) || !is_integer(&to) || o->bit_size ||
	    o->adjust || die__encoding(&to.type) == DW_ATE_boolean ||
	    object__size(&to) > object__size(o))
		return object__fail(o,
				    "an expression can cast only to a pointer, an enum, or an integer that is no wider");

	*o = to;
	return 0;
}

static int follow_step(struct object *o, const struct step *step)
{
	int err;

	o->pos = step->pos;
	switch (step->kind) {
	case STEP_INDEX:
		return follow_index(o, step->index);
	case STEP_STAR:
		return follow_star(o);
	case STEP_CAST:
		return follow_cast(o, step);
	case STEP_DOT:
	case STEP_ARROW:
	default:
		err = follow_member(o, step, (struct way) { .may_load = true });
		return err == NO_MEMBER ? USERDATA_ERR_REFUSED : err;
	}
}

static int start(struct object *o, const struct variable *variable)
{
	const struct storage *storage = &variable->storage;
	const char *fate = variable->raw ? "into another form" : "away";
	struct elf_symbol origin = {
		.module	= o->found->module,
		.type	= storage->tls ? STT_TLS : STT_OBJECT,
	};

	if (storage->is_constant)
		fate = "into a constant";

	if (!storage->nr)
		return object__fail(o,
				    "'%s' has been optimized %s in %s\nA variable that is volatile stays as it is.",
				    o->found->match->name, fate, origin.module->path);

	return chain__to_symbol(&o->chain, o->program, &origin) ?:
	       (storage->tls ? min(object__unwrap_local(o), 0) : 0);
}

int steps__follow(struct program *program, const struct found *found, const struct expression *expr,
		  struct place *place)
{
	const struct variable *variable = &found->match->best;
	struct object o = {
		.program	= program,
		.found		= found,
		.pos		= expr->root_pos,
		.dwarf		= found->module->file->dwarf,
		.storage	= &variable->storage,
	};
	u64 size;
	int err;

	if (variable->storage.nr &&
	    (!variable->entry || !die__type(&variable->entry->die, &o.type)))
		return -ENODATA;

	err = start(&o, variable);
	for (unsigned int i = variable->steps; !err && i < expr->nr_steps; i++)
		err = follow_step(&o, &expr->steps[i]);

	if (err || !expr->nr_derefs)
		return err ?: object__show(&o, expr, place);

	size = object__size(&o);
	if (o.bit_size || (size && size < program->word))
		return object__fail(&o, "this is too small to be a pointer");
	return object__place(&o, program->word, place);
}
