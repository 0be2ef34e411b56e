/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The preset ruby gives the method and the file that a Ruby thread runs, or all its frames. */
#ifndef __USERDATA_RUNTIMES_RUBY_RUBY_H
#define __USERDATA_RUNTIMES_RUBY_RUBY_H

#include "runtimes/frames.h"

struct module;
struct program;
struct tree;

/* Each object starts with flags, which have its type, and with its class. */
#define RUBY_TYPE_MASK		0x1f
#define RUBY_T_CLASS		0x02
#define RUBY_T_STRING		0x05
#define RUBY_T_ARRAY		0x07
/* This flag is set if a string has its text elsewhere, or if an array embeds its elements. */
#define RUBY_FL_USER1		0x2000

#define RUBY_STRING_POINTER	24
#define RUBY_ARRAY_EMBEDDED	16

/* The flags of a frame say what kind of frame it is. */
#define RUBY_KIND_MASK		0x7fff0001
#define RUBY_METHOD		0x11110001
#define RUBY_BLOCK		0x22220001
#define RUBY_CLASS		0x33330001
#define RUBY_TOP		0x44440001
#define RUBY_C_METHOD		0x55550001
#define RUBY_C_BLOCK		0x66660001
#define RUBY_EVAL		0x77770001
#define RUBY_RESCUE		0x78880001
#define RUBY_DUMMY		0x79990001
/* The interpreter's loop was called for this frame, and returns after it. */
#define RUBY_FINISH		0x20
/* The frame has no instructions. */
#define RUBY_NATIVE		0x80

/* Each version has moved more of its methods from C to files whose paths start like this. */
#define RUBY_INTERNAL		"<internal:"

/*
 * Code has an entry with a line for some of its instructions, and an index that says for which.
 * For each of the first positions, the index has the number of entries up to there, in 7 bits.
 * For the later positions it has blocks, which end in a bit for each.
 */
#define RUBY_ENTRY_SIZE		12
#define RUBY_RANKS_PER_WORD	9
#define RUBY_RANK_WORDS		6
#define RUBY_RANKS		(RUBY_RANK_WORDS * RUBY_RANKS_PER_WORD)
#define RUBY_BLOCK_SIZE		80
#define RUBY_BLOCK_BITS		512
/* The index is copied as a table of half blocks, and as two such halves by themselves. */
#define RUBY_HALF_SIZE		(RUBY_BLOCK_SIZE / 2)
#define RUBY_INDEX_PARTS	(RUBY_RANK_WORDS + 2)

/* The numbers of these three enums are in stored schemas. */
enum ruby_text_slot {
	RUBY_TEXT_BYTES,
	RUBY_TEXT_LENGTH,
	/* In 3.1, a short string has its length here instead. */
	RUBY_TEXT_FLAGS,
	RUBY_TEXT_SLOTS,
};

enum ruby_slot {
	/* An execution context starts with its stack, the stack's size, and its frame. */
	RUBY_CONTEXT,
	RUBY_FRAMES,
	/* Each frame has these three. */
	RUBY_FLAGS,
	RUBY_POSITION,
	RUBY_KEY,
	/* This is not 0 if compiled code runs the innermost frame. */
	RUBY_COMPILED,
	/* The block of a key has the rest. This has an item if the method is the class's own. */
	RUBY_SINGLETON,
	RUBY_OWNER,
	/* A method of C has this, and other code has those that follow. */
	RUBY_METHOD_ID = RUBY_OWNER + RUBY_TEXT_SLOTS,
	RUBY_LABEL,
	RUBY_PATH = RUBY_LABEL + RUBY_TEXT_SLOTS,
	RUBY_CODE_TYPE = RUBY_PATH + RUBY_TEXT_SLOTS,
	RUBY_CODE_SIZE,
	RUBY_CODE_START,
	RUBY_FIRST_LINE,
	RUBY_NR_ENTRIES,
	RUBY_ENTRIES,
	RUBY_INDEX_TABLE,
	RUBY_INDEX,
};

enum ruby_param {
	RUBY_FRAME_SIZE,
	RUBY_LINE_SHIFT,
};

/* Where a class keeps its name, and a singleton class its one instance. */
enum ruby_storage {
	RUBY_IN_TABLE,
	RUBY_IN_FIRST_VARIABLE,
	RUBY_IN_CLASS,
};

/**
 * struct ruby_version - what differs between versions, on a 64-bit machine
 * @major: the first number of the version
 * @minor: the second number
 * @frame_size: the size of an rb_control_frame_t
 * @embedded: where a short string has its text
 * @lines: where the body of code has its lines
 * @line_shift: by how many bits its first line is shifted
 * @singleton: the flag of a singleton class
 * @storage: an &enum ruby_storage
 */
struct ruby_version {
	u8	major, minor;
	u8	frame_size;
	u8	embedded;
	u8	lines, line_shift;
	u16	singleton;
	u8	storage;
};

/**
 * struct ruby - the interpreter in one process
 * @version: its version
 * @name: how to find the name of a class. By the version's storage, this is a key in the class's
 *	table of variables, the shape of a class that has no other variable, or an offset.
 * @instance: the same for the instance of a singleton class
 */
struct ruby {
	const struct ruby_version	*version;
	u32				name, instance;
};

/* Returns a node at the text of the string at the node @string. */
u8 ruby__find_text(struct tree *tree, const struct ruby *ruby, u8 string);
/*
 * Read up to @size bytes of the string that the pointer at @from leads to. With @slots they are
 * copied, and otherwise they go into the key.
 */
void ruby__add_text(struct tree *tree, const struct ruby *ruby, u8 from, u16 size, u8 *slots);

/* Fill in @ruby by looking at the class Complex, which is at @complex. */
int ruby__learn_classes(struct program *program, struct ruby *ruby, u64 complex);
/* Copy the name of the class that the pointer at @from leads to. */
void ruby__add_owner(struct preset *preset, const struct ruby *ruby, u8 from);

/* Add the nodes for the frames. The node @current is at the pointer to the innermost. */
void ruby__add_frames(struct preset *preset, const struct ruby *ruby, u8 current);

/* Find the table of symbols of the Ruby in @module, which also shows that @version is right. */
int ruby__find_symbols(struct program *program, struct module *module,
		       const struct ruby_version *version, u64 *table);
/* Add to @names each ID in @table that a C method can have. */
int ruby__name_methods(struct program *program, struct module *module,
		       const struct ruby_version *version, u64 table, struct userdata_enum *names);

/* Set *@nr to the number of frames that the sample's thread has. Returns why that is not known. */
enum userdata_state ruby__count_frames(const struct location *location, const struct items *items,
				       u64 *nr);
bool ruby__is_internal(struct bytes path);
struct bytes ruby__c_method(const struct location *location, u64 id);

extern const struct entry ruby_entries[];
extern const struct decoder ruby_decoder, ruby_inline_decoder;

#endif /* __USERDATA_RUNTIMES_RUBY_RUBY_H */
