// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file recognizes a text that ends where a length says. The strings of C++ and Rust are
 * known by their names. In any other structure, only the names of the members tell a length
 * from a capacity or from another number, and a length that the names leave in doubt is not
 * used.
 */
#include "resolve/find.h"
#include "resolve/text.h"
#include "resolve/wrapper.h"

#define MAX_MEMBERS	32

/* These are lists of words, with a blank on either side of each word. */
#define LENGTHS		" len length nbytes "
#define SIZES		" size sz count cnt num n l used "
#define CAPACITIES	" cap capacity alloc alloced allocated max size "
#define BUFFERS		" buf buff buffer "
/* A pointer has one of these names if it is all that its structure is about. */
#define CONTENTS	" m data ptr p s str string text base bytes chars begin start val value " \
			"array content contents" BUFFERS

/**
 * struct text - where the parts of a text are, from the object that has them
 * @pointer: the offset of the pointer
 * @skip: what to add to that pointer
 * @length: the offset of the length
 * @length_type: the type of the length; an unsigned word if its addr is %NULL
 * @to_nul: a NUL ends the text too, since the length may be a capacity
 * @exact: the user has said that a NUL does not end the text
 */
struct text {
	u64		pointer, skip, length;
	Dwarf_Die	length_type;
	bool		to_nul, exact;
};

bool die__is_byte(Dwarf_Die *type)
{
	return die__size(type) == 1 && die__encoding(type) && die__encoding(type) != DW_ATE_boolean;
}

bool die__is_char(Dwarf_Die *type)
{
	return die__is_byte(type) &&
	       (!strcmp(die__name(type), "char") || !strcmp(die__name(type), "char8_t"));
}

static bool points_to_bytes(Dwarf_Die *type)
{
	Dwarf_Die pointee;

	return die__is_pointer(type) && (!die__type(type, &pointee) || die__is_byte(&pointee));
}

static bool is_integer(struct die_member *member)
{
	Dwarf_Word encoding = die__encoding(&member->type);

	return !member->width && is_integer_size(die__size(&member->type)) &&
	       (encoding == DW_ATE_signed || encoding == DW_ATE_unsigned ||
		encoding == DW_ATE_unsigned_char);
}

/* The words of a name, such as " path len " for "m_pathLen" or "pathlen". */
struct words {
	char text[128];
};

static struct words words_of(const char *name)
{
	struct words words = { " " };
	size_t n = 1;

	for (const char *c = name; *c && n < sizeof(words.text) - 4; c++) {
		bool ends_in_len = strstarts(c, "len") && !is_alpha(c[3]);

		if (words.text[n - 1] != ' ' &&
		    (*c == '_' || ends_in_len || (to_lower(*c) != *c && is_lower(c[-1]))))
			words.text[n++] = ' ';
		if (*c != '_')
			words.text[n++] = to_lower(*c);
	}

	if (words.text[n - 1] != ' ')
		words.text[n] = ' ';
	return words;
}

/* Count the words of @name that are in @list, and in *@others those that are in neither list. */
static int count_words(const char *name, const char *list, const char *also, int *others)
{
	struct words words = words_of(name);
	int nr = 0;

	*others = 0;
	for (const char *word = words.text; word[1]; word = strchr(word + 1, ' ')) {
		size_t len = strchr(word + 1, ' ') + 1 - word;

		if (memmem(list, strlen(list), word, len))
			nr++;
		else if (!memmem(also, strlen(also), word, len))
			++*others;
	}
	return nr;
}

static bool has_word(const char *name, const char *list)
{
	int others;

	return count_words(name, list, "", &others);
}

static bool has_only(const char *name, const char *list, const char *also)
{
	int others;

	return count_words(name, list, also, &others) && !others;
}

enum sureness { NOT_LENGTH, SOME_SIZE, LENGTH, OWN_LENGTH };

/* Is @member the length of what the member @pointer points to? */
static enum sureness length_of(struct die_member *member, const char *pointer)
{
	char context[sizeof(CONTENTS) + sizeof(struct words)];

	scnprintf(context, sizeof(context), "%s%s", CONTENTS, words_of(pointer).text);
	if (!is_integer(member))
		return NOT_LENGTH;

	if (!has_only(member->name, LENGTHS, context))
		return has_only(member->name, SIZES, context) ? SOME_SIZE : NOT_LENGTH;
	return has_only(pointer, words_of(member->name).text, " m ptr p ") ? OWN_LENGTH : LENGTH;
}

/* List the members, with those of bases and anonymous structures. Fails if there are too many. */
static bool list_members(Dwarf_Die *type, u64 bits, struct die_member *all, size_t *nr, int depth)
{
	struct die_member member;

	if (depth++ == MAX_NESTING || dwarf_tag(type) == DW_TAG_union_type ||
	    dwarf_hasattr(type, DW_AT_declaration))
		return false;

	die__for_each_member(type, &member) {
		member.bits += bits;
		if (member.unplaced || *nr == MAX_MEMBERS)
			return false;

		if (*member.name || dwarf_tag(&member.type) == DW_TAG_union_type)
			all[(*nr)++] = member;
		else if (!list_members(&member.type, member.bits, all, nr, depth))
			return false;
	}
	return true;
}

static void set_parts(struct text *text, struct die_member *pointer, struct die_member *length)
{
	text->pointer = pointer->bits / 8;
	text->length = length->bits / 8;
	text->length_type = length->type;
}

static bool find_pair(Dwarf_Die *type, enum text_mode mode, struct text *text)
{
	struct die_member all[MAX_MEMBERS], *pointer = NULL, *length = NULL;
	size_t nr = 0, pointers = 0, rivals = 0, others = 0;
	enum sureness best = SOME_SIZE;
	bool about_it, named, sure;

	if (!list_members(type, 0, all, &nr, 0))
		return false;

	for (size_t i = 0; i < nr; i++) {
		if (points_to_bytes(&all[i].type)) {
			pointer = &all[i];
			pointers++;
		}
	}

	for (size_t i = 0; pointers == 1 && i < nr; i++) {
		enum sureness how = length_of(&all[i], pointer->name);

		if (how >= best) {
			rivals = length && how == best ? rivals + 1 : 0;
			length = &all[i];
			best = how;
		}
	}

	/* With :slice, the user vouches for the one other member. */
	if (pointers == 1 && nr == 2 && mode == TEXT_SLICE) {
		set_parts(text, pointer, &all[pointer == all]);
		return is_integer(&all[pointer == all]);
	}

	if (!length || rivals)
		return false;

	for (size_t i = 0; i < nr; i++)
		others += &all[i] != pointer && &all[i] != length &&
			  !(is_integer(&all[i]) && has_word(all[i].name, CAPACITIES));

	about_it = has_only(pointer->name, CONTENTS, words_of(length->name).text);
	named = has_only(pointer->name, words_of(length->name).text, " m ");
	if (others)
		sure = mode > TEXT_DEFAULT && (best == OWN_LENGTH || (best == LENGTH && about_it));
	else
		sure = best > SOME_SIZE || about_it || named;

	set_parts(text, pointer, length);
	text->to_nul = best == SOME_SIZE && (!about_it || has_word(pointer->name, BUFFERS));
	return sure;
}

/* Find the member of @parent that is the length of @pointer, as readily as @mode says. */
static bool find_length(Dwarf_Die *parent, struct die_member *pointer, unsigned int word,
			enum text_mode mode, struct text *text)
{
	struct die_member member;
	bool found = false;

	if (find_pair(parent, max_t(int, mode, TEXT_STRING), text) &&
	    text->pointer == pointer->bits / 8)
		return true;

	*text = (struct text) { };
	if (dwarf_tag(parent) == DW_TAG_union_type)
		return false;

	die__for_each_member(parent, &member) {
		if (length_of(&member, pointer->name) == OWN_LENGTH) {
			set_parts(text, pointer, &member);
			return true;
		}

		if (mode == TEXT_SLICE && is_integer(&member) &&
		    member.bits == pointer->bits + 8 * word) {
			set_parts(text, pointer, &member);
			found = true;
		}
	}
	return found;
}

static int place_text(struct object *o, struct text *text, struct place *place)
{
	u64 word = o->program->word, size = word;
	struct object length = *o;
	int err = 0;

	if (text->length_type.addr) {
		object__retype(&length, &text->length_type, text->length);
		size = object__size(&length);
	}

	/* A negative length means that there is no text, but the kernel would take it as huge. */
	if (text->length_type.addr && die__encoding(&length.type) == DW_ATE_signed &&
	    die__language(&length.type) != DW_LANG_Go && !text->to_nul) {
		err = object__require(o, &length, NULL, 0, UINT64_MAX >> (65 - 8 * size));
		text->to_nul = !text->exact;
	}

	place->chain = o->chain;
	err = err ?: object__reach(o, text->length, size, &place->length) ?:
	      object__reach(o, text->pointer, word, &place->chain.path);

	chain__load(&place->chain, text->skip);
	place->length_size = size;
	place->type = text->to_nul ? USERDATA_TYPE_STRING : USERDATA_TYPE_SLICE;
	return err ?: 1;
}

/* Returns the offset in @o of its member @name, or of the member @inner of that; or -1. */
static s64 offset_of(struct object *o, const char *name, const char *inner)
{
	struct object member = *o;

	if (object__enter_nested(&member, SEARCH_NESTED, name, NULL) ||
	    (inner && object__enter_nested(&member, SEARCH_NESTED, inner, NULL)))
		return -1;
	return member.offset - o->offset;
}

static int place_short(struct object *o, struct place *place)
{
	place->chain = o->chain;
	place->type = USERDATA_TYPE_SLICE;
	place->form = FORM_SHORT;
	return object__reach(o, 0, 3 * o->program->word, &place->chain.path) ?: 1;
}

static int place_std_string(struct object *o, struct place *place)
{
	const char *name = die__name(&o->type);
	s64 word = o->program->word, pointer, length;
	char *scoped;
	bool gnu, llvm;

	if (!strstarts(name, "basic_string<char,") && !strstarts(name, "basic_string<char8_t,"))
		return object__fail(o, "this string has wide characters, which cannot be shown");

	/* Clang leaves its definition to the library's debug symbols, but the ABI fixes it. */
	if (object__complete(o)) {
		scoped = strstr(name, "::allocator<char>") ? die__scoped_name(&o->type) : NULL;
		gnu = scoped && strstarts(scoped, "std::__cxx11::");
		llvm = scoped && strstarts(scoped, "std::__1::");
		free(scoped);

		if (gnu)
			return place_text(o, &(struct text) { .length = word }, place);
		return llvm ? place_short(o, place) : object__complete(o);
	}

	if (offset_of(o, "__s", "__data_") == 1 && offset_of(o, "__l", "__size_") == word &&
	    offset_of(o, "__l", "__data_") == 2 * word)
		return place_short(o, place);

	pointer = offset_of(o, "_M_p", NULL);
	length = offset_of(o, "_M_string_length", NULL);
	if (pointer < 0)
		return object__fail(o, "this layout of std::string is not known; name its members");

	/* In the old ABI, it is only a pointer to text that ends in a NUL. */
	return length < 0 ? 0 :
	       place_text(o, &(struct text) { .pointer = pointer, .length = length }, place);
}

static bool find_named(struct object *o, const char *pointer, const char *length, struct text *text)
{
	s64 at = offset_of(o, pointer, NULL), length_at = offset_of(o, length, NULL);

	if (at < 0 || length_at < 0)
		return false;

	*text = (struct text) { .pointer = at, .length = length_at };
	return true;
}

/* The lengths of Rust's CString and &CStr count the NUL. */
static bool find_c_string(struct object *o, struct text *text)
{
	if (!object__is_std(o, "CString") && strcmp(die__name(&o->type), "&core::ffi::c_str::CStr"))
		return false;

	text->to_nul = find_named(o, "data_ptr", "length", text);
	return text->to_nul;
}

/* In GNU's library, the length of a std::span is in a structure of its own. */
static bool find_span(struct object *o, struct text *text)
{
	return (object__is_std(o, "span<char,") || object__is_std(o, "span<char const,") ||
		object__is_std(o, "span<const char,")) &&
	       find_named(o, "_M_ptr", "_M_extent_value", text);
}

/* A sample cannot choose, so both variants of a Cow<str> must have the text in one place. */
static bool find_cow(struct object *o, struct text *text)
{
	struct object borrowed = *o, owned = *o;
	struct text its;

	return object__is_std(o, "Cow<str>") &&
	       object__variant(&borrowed, "Borrowed") > 0 && borrowed.offset == o->offset &&
	       object__variant(&owned, "Owned") > 0 && owned.offset == o->offset &&
	       find_named(&borrowed, "data_ptr", "length", &its) &&
	       find_named(&owned, "ptr", "len", text) &&
	       its.pointer == text->pointer && its.length == text->length;
}

/* An Arc<str> or an Rc<str> points to its counts, and the text follows those. */
static bool find_shared_str(struct object *o, struct text *text)
{
	const char *name = die__name(&o->type);
	struct object bytes = *o;

	if (*name != '*' || !strstr(name, "<str>") || !die__may_be_rust(&o->type) ||
	    !find_named(o, "data_ptr", "length", text) ||
	    object__enter_nested(&bytes, SEARCH_MEMBER, "data_ptr", NULL) ||
	    object__deref(&bytes) || !die__is_byte(&bytes.type))
		return false;

	text->skip = bytes.offset;
	return true;
}

/* Is @o a string of Go, a &str or a Box<str> of Rust, or a std::string_view? */
static bool is_own_string(struct object *o)
{
	const char *name = die__name(&o->type);

	return object__is_std(o, "basic_string_view<") || !strcmp(name, "&str") ||
	       strstarts(name, "alloc::boxed::Box<str") ||
	       (!strcmp(name, "string") && die__language(&o->type) == DW_LANG_Go);
}

static int pointer_text(struct object *o, enum text_mode mode, struct place *place)
{
	struct die_member pointer = o->spot.member;
	struct text text = { };
	Dwarf_Die pointee;
	bool typed = die__type(&o->type, &pointee);

	if (o->stars || !pointer.name || mode == TEXT_STRICT ||
	    (mode < TEXT_SLICE && !points_to_bytes(&o->type)) ||
	    (mode == TEXT_DEFAULT && !typed))
		return 0;

	pointer.bits = 8 * o->spot.in_parent;
	if (!find_length(&o->spot.parent, &pointer, o->program->word, mode, &text))
		return 0;

	text.length -= text.pointer;
	text.pointer = 0;
	text.exact = mode == TEXT_SLICE;
	text.to_nul = mode == TEXT_STRING ||
		      (mode == TEXT_DEFAULT && (text.to_nul || die__is_char(&pointee)));
	return place_text(o, &text, place);
}

/* Without DWARF, :slice means a pointer and a length in the next word. So it does here. */
static bool starts_with_pair(struct object *o, struct text *text)
{
	struct die_member all[MAX_MEMBERS];
	size_t nr = 0;

	list_members(&o->type, 0, all, &nr, 0);
	if (nr < 2 || all[0].bits || !die__is_pointer(&all[0].type) || !is_integer(&all[1]))
		return false;

	*text = (struct text) { };
	set_parts(text, &all[0], &all[1]);
	return true;
}

bool object__may_be_text(struct object *o)
{
	return object__is_struct(o) && find_pair(&o->type, TEXT_SLICE, &(struct text) { });
}

int object__text(struct object *o, enum text_mode mode, struct place *place)
{
	struct text text = { };
	bool own;

	if (object__is_pointer(o))
		return pointer_text(o, mode, place);
	if (!object__is_struct(o))
		return 0;

	if (object__is_std(o, "basic_string<"))
		return place_std_string(o, place);
	if (object__is_std(o, "Vec<u8,") || object__is_std(o, "Vec<u8>"))
		return find_named(o, "ptr", "len", &text) ? place_text(o, &text, place) :
		       object__fail(o, "this layout of Vec is not known; name its members");
	if (find_shared_str(o, &text) || find_c_string(o, &text) || find_cow(o, &text) ||
	    find_span(o, &text))
		return place_text(o, &text, place);

	text = (struct text) { };
	own = is_own_string(o);
	if ((!own && mode == TEXT_STRICT) || object__complete(o))
		return 0;

	if (!find_pair(&o->type, mode, &text) &&
	    !(mode == TEXT_SLICE && starts_with_pair(o, &text)))
		return 0;

	/* An empty string of these types need not have a pointer. */
	if (own && mode <= TEXT_DEFAULT)
		place->form = FORM_COUNTED;
	text.exact = mode == TEXT_SLICE;
	text.to_nul &= !text.exact;
	return place_text(o, &text, place);
}
