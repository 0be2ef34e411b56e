/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * libuserdata gives names and types to the bytes of PERF_SAMPLE_USER_DATA.
 * libuserdata(7) has an overview and an example.
 *
 * The library prints nothing and installs no signal handler. A function that can
 * fail returns a negative &enum userdata_error_kind, and fills in the caller's
 * &struct userdata_error.
 *
 * An object is for one thread at a time, unless its comment says otherwise.
 *
 * A structure that the caller provides and that may grow starts with @sz, which the
 * caller sets to its sizeof(). A structure that the library provides may grow at
 * its end.
 */
#ifndef __USERDATA_H
#define __USERDATA_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <linux/perf_event.h>
#include <linux/types.h>

#ifndef PERF_USER_DATA_MAX_FIELDS
#error "linux/perf_event.h lacks PERF_SAMPLE_USER_DATA; use pkg-config --cflags libuserdata"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The most values in a schema, and the most bytes in a name and in an expression. */
#define USERDATA_MAX_VALUES	64
#define USERDATA_MAX_NAME	255
#define USERDATA_MAX_TEXT	4096

/* Errors and messages */

/**
 * enum userdata_error_kind - why something has failed; no errno is as low as these
 * @USERDATA_ERR_REFUSED: it cannot be done, and trying again will not help
 * @USERDATA_ERR_ABSENT: the program does not have the variable or the runtime, though
 *	a library that it loads later may
 * @USERDATA_ERR_NEEDS_PROCESS: the executable's file is not enough to tell
 * @USERDATA_ERR_NOT_READY: the process has to run further first
 * @USERDATA_ERR_GONE: the process has ended, or runs another program by now
 * @USERDATA_ERR_SYNTAX: an expression is malformed
 * @USERDATA_ERR_INVALID: an argument is wrong, or stored data is damaged
 * @USERDATA_ERR_TOO_BIG: the result does not fit in the room that there is for it
 * @USERDATA_ERR_NO_MEMORY: an allocation has failed
 * @USERDATA_ERR_UNSUPPORTED: the kernel, or this build of the library, lacks a feature
 * @USERDATA_ERR_DENIED: the kernel does not allow the caller to sample that
 * @USERDATA_ERR_SYSTEM: a system call has failed for another reason, such as a limit
 */
enum userdata_error_kind {
	USERDATA_ERR_REFUSED = -5000,
	USERDATA_ERR_ABSENT,
	USERDATA_ERR_NEEDS_PROCESS,
	USERDATA_ERR_NOT_READY,
	USERDATA_ERR_GONE,
	USERDATA_ERR_SYNTAX,
	USERDATA_ERR_INVALID,
	USERDATA_ERR_TOO_BIG,
	USERDATA_ERR_NO_MEMORY,
	USERDATA_ERR_UNSUPPORTED,
	USERDATA_ERR_DENIED,
	USERDATA_ERR_SYSTEM,
};

/**
 * enum userdata_hint - a remedy that the caller can offer in terms of its own options
 * @USERDATA_HINT_NONE: there is none
 * @USERDATA_HINT_WRAPPER: the program may only start the one that was meant
 * @USERDATA_HINT_DEBUGINFOD: a debuginfod server may have the missing debug symbols
 * @USERDATA_HINT_NO_PROGRAM: a variable needs a command, a process or an executable
 */
enum userdata_hint {
	USERDATA_HINT_NONE		= 0,
	USERDATA_HINT_WRAPPER		= 1 << 0,
	USERDATA_HINT_DEBUGINFOD	= 1 << 1,
	USERDATA_HINT_NO_PROGRAM	= 1 << 2,
};

/**
 * struct userdata_error - what has gone wrong
 * @kind: the same as the function has returned
 * @hint: what might help, as a mask of &enum userdata_hint; test it with '&'
 * @expr: the index of the session's expression that is to blame, or -1
 * @pos: the byte of the expression that is to blame, or -1
 * @msg: the first line states the problem, and any further lines are advice. It can
 *	have names from the profiled program, so escape it for a terminal.
 */
struct userdata_error {
	enum userdata_error_kind	kind;
	unsigned int			hint;
	int				expr;
	int				pos;
	char				msg[1024];
};

enum userdata_log_level {
	USERDATA_LOG_WARNING,
	USERDATA_LOG_INFO,
	USERDATA_LOG_DEBUG,
	USERDATA_LOG_TRACE,
};

/* @line has no newline and is safe for a terminal. Any thread can make the call. */
typedef void (*userdata_log_fn)(enum userdata_log_level level, const char *line);

/* Pass the messages up to level @most to @fn. Call this before any other function. */
void userdata_set_log(userdata_log_fn fn, enum userdata_log_level most);

/* Values */

/* These numbers are in stored schemas. */
enum userdata_type {
	USERDATA_TYPE_UNSIGNED,
	USERDATA_TYPE_SIGNED,
	USERDATA_TYPE_HEX,
	USERDATA_TYPE_STRING,
	/* A text that the program keeps with a length. Its values are strings. */
	USERDATA_TYPE_SLICE,
	USERDATA_TYPE_BYTES,
	/* OpenTelemetry's thread context, which gives several values. */
	USERDATA_TYPE_OTEL,
	USERDATA_TYPE_FLOAT,
	/* The frames of an interpreter; see userdata_reader__walk_frames(). */
	USERDATA_TYPE_STACK,
	USERDATA_TYPE_MAX,
};

static inline bool userdata_type__is_integer(enum userdata_type type)
{
	return type <= USERDATA_TYPE_HEX;
}

static inline bool userdata_type__is_number(enum userdata_type type)
{
	return userdata_type__is_integer(type) || type == USERDATA_TYPE_FLOAT;
}

/**
 * enum userdata_state - whether a sample has a value, or why it does not
 * @USERDATA_OK: it has the value
 * @USERDATA_NO_USER: the task had no user context, as a kernel thread has none
 * @USERDATA_DENIED: the event may not read the task's memory
 * @USERDATA_NULL: a pointer on the way was NULL, or the program has no such value now
 * @USERDATA_FAULT: the memory could not be read, or was being changed
 * @USERDATA_OTHER_PROGRAM: the task runs a program that does not have the value
 * @USERDATA_UNBOUND: the program has the value, but the process was not bound to it
 * @USERDATA_NOT_RECORDED: the sample's event does not have the value
 * @USERDATA_CUT: the value is further along a list or a table than a sample reads
 * @USERDATA_SKIPPED: the kernel read nothing, to bound the time that sampling takes
 * @USERDATA_STATE_MAX: the number of states
 */
enum userdata_state {
	USERDATA_OK,
	USERDATA_NO_USER,
	USERDATA_DENIED,
	USERDATA_NULL,
	USERDATA_FAULT,
	USERDATA_OTHER_PROGRAM,
	USERDATA_UNBOUND,
	USERDATA_NOT_RECORDED,
	USERDATA_CUT,
	USERDATA_SKIPPED,
	USERDATA_STATE_MAX,
};

/* Returns "ok", or a word in brackets such as "[null]". */
const char *userdata_state__name(enum userdata_state state);

/**
 * struct userdata_enum - the names of an enumeration's numbers
 * @nr: entries in @all
 * @has_rest: the last entry also names each number that has no entry of its own
 * @all: in the program's order; a number is extended to 64 bits by its type
 */
struct userdata_enum {
	__u32	nr;
	bool	has_rest;
	struct {
		__u64	num;
		char	*name;
	}	*all;
};

/*
 * Find the number that @typed names, as "Exec" or "Phase::Exec" may. Returns the name
 * that values of that number have, or NULL.
 */
const char *userdata_enum__find(const struct userdata_enum *names, const char *typed);

/* A text ends with this mark if the program has more of it than the sample. */
#define USERDATA_CUT_MARK	"...[cut]"

/**
 * struct userdata_frame - a call in an interpreter
 * @function: its name, escaped by userdata_escape_name(); or the name of a state
 * @file: its source file, in the same way; or "[builtin]"
 * @line: the line that is being run, or 0 if that is not known
 * @first_line: the line at which the function starts, or 0. It tells two functions of one
 *	name in one file apart.
 * @cookie: %NULL, or a place for the caller's own use, which starts as %NULL and lasts as
 *	long as the reader. Frames that share it have the same @function, @file,
 *	@first_line and @is_builtin, so the caller need look those up only once.
 * @is_builtin: the function is native code, or otherwise part of the interpreter
 * @is_entry: native code has entered the interpreter to run this frame. So this is the
 *	outermost of the frames for which one call of the interpreter's loop stands.
 */
struct userdata_frame {
	const char	*function;
	const char	*file;
	__u64		line;
	__u64		first_line;
	void		**cookie;
	bool		is_builtin;
	bool		is_entry;
};

/**
 * struct userdata_value - one value of one sample
 * @name: any bytes, with no NUL at the end
 * @name_len: the number of those bytes
 * @state: an &enum userdata_state. Unless it is %USERDATA_OK, the members from @type
 *	to @names are 0.
 * @type: the type of a number, %USERDATA_TYPE_STRING or %USERDATA_TYPE_BYTES
 * @cut: the string is only the start of a text, and ends with %USERDATA_CUT_MARK
 * @is_label: the program has chosen the name, as for a label of Go
 * @index: the declaration in the schema that the value comes from
 * @num: an integer, extended to 64 bits by its type
 * @real: a floating-point number
 * @data: a string or bytes, with no NUL at the end
 * @len: the number of those bytes, at most %PERF_USER_DATA_MAX_SIZE
 * @names: set if the value is a named number of this enumeration. The value is then a
 *	string that has the name, and @num is set too.
 * @frame: set if the value is the function of this frame of an interpreter
 */
struct userdata_value {
	const char			*name;
	size_t				name_len;
	__u8				state;
	__u8				type;
	bool				cut;
	bool				is_label;
	__u8				index;
	union {
		__u64			num;
		double			real;
	};
	const __u8			*data;
	size_t				len;
	const struct userdata_enum	*names;
	const struct userdata_frame	*frame;
};

bool userdata_value__is_named(const struct userdata_value *value, const char *name);

/* Text
 *
 * The profiled program chooses the bytes of its values. These functions turn any bytes
 * into one line of valid UTF-8 that a terminal only displays. Each ends its result with
 * a NUL, and returns the length.
 */

/* The room that @len bytes need once they are escaped, with quotes and a NUL. */
#define USERDATA_ESCAPED_SIZE(len)	(4 * (len) + 3)
#define USERDATA_JSON_SIZE(len)		(6 * (len) + 3)
#define USERDATA_TEXT_SIZE		USERDATA_ESCAPED_SIZE(PERF_USER_DATA_MAX_SIZE)

enum userdata_quotes {
	USERDATA_QUOTE_NEVER,
	/* Quote a string that would look like nothing, or like a missing value. */
	USERDATA_QUOTE_IF_UNCLEAR,
	USERDATA_QUOTE_ALWAYS,
};

/* Write @value, or the name of its state. @also is as for userdata_escape(). */
size_t userdata_value__text(const struct userdata_value *value, enum userdata_quotes quotes,
			    const char *also, char text[USERDATA_TEXT_SIZE]);
/* Write @data as the inside of a C string, with the ASCII characters of @also in hex. */
size_t userdata_escape(char *out, const void *data, size_t len, const char *also);
/* The same for a name or a message, in which quotes and backslashes stay as they are. */
size_t userdata_escape_name(char *out, const void *data, size_t len);
/* Write @data as a JSON string with its quotes. A byte that is not UTF-8 becomes \\xNN. */
size_t userdata_escape_json(char *out, const void *data, size_t len);
/* Undo userdata_escape() in place. Returns -1 if @str has a bad escape. */
ssize_t userdata_unescape(char *str);
/* Returns the double that is written with the same digits as @real. */
double userdata_widen(float real);

/* Attrs */

/* Returns how many fields of @attr have a chain of their own. */
unsigned int userdata_attr__nr_fields(const struct perf_event_attr *attr);
/* Do the samples of @attr have a binding after those fields? */
bool userdata_attr__has_bindings(const struct perf_event_attr *attr);
/* Returns how many bytes the first @nr fields of @attr take in a sample. */
size_t userdata_attr__fields_size(const struct perf_event_attr *attr, unsigned int nr);
/* Write @field as in "TLS-0x8 -> +0x10 STRING[64]", with an arrow for each load. */
void userdata_field__text(const struct perf_user_data_field *field, char *buf, size_t size);

/* Schemas
 *
 * A schema declares the values of an event, and has a layout for each id that is bound in
 * the kernel. A layout says where the samples of one program have each value. One thread
 * at a time may add to a schema, while any number of threads read it.
 */
struct userdata_schema;

/**
 * struct userdata_declaration - a value that the samples of an event can have
 * @name: what it is called. For labels, a stack or a record, the name stands for the
 *	whole in messages, and no value of a sample has it.
 * @expr: the expression that has asked for it, or %NULL
 * @members: for a record, the names that it always gives, and %NULL; otherwise %NULL
 * @type: an &enum userdata_type. With @by_layout, only a stack or a record is certain
 *	to have that type in each program.
 * @by_layout: where it is depends on the sample's layout
 * @is_extra: a preset gives it beside its main value, so the samples of other programs
 *	leave it out
 * @is_labels: it stands for values that each sample names itself
 * @is_private: it can hold passwords, as the text of an SQL statement can
 */
struct userdata_declaration {
	const char		*name;
	const char		*expr;
	const char * const	*members;
	__u8			type;
	bool			by_layout;
	bool			is_extra;
	bool			is_labels;
	bool			is_private;
};

/**
 * struct userdata_place - where a value is in the samples of one layout, or of all
 * @program: the path of the layout's executable, or %NULL if the attr has the value
 * @type: an &enum userdata_type
 * @size: the bytes of a number
 * @in_register: @index is a register in asm/perf_regs.h, and not a field or a node
 * @index: see @in_register
 * @names: the names of its numbers; there may be none
 * @nr_keys: entries in @keys
 * @keys: the names that a record's process has published for its attributes
 */
struct userdata_place {
	const char			*program;
	__u8				type;
	__u8				size;
	bool				in_register;
	__u8				index;
	const struct userdata_enum	*names;
	__u32				nr_keys;
	char * const			*keys;
};

/* Make a schema that calls the fields of @attr field0, field1 and so on. NULL without memory. */
struct userdata_schema *userdata_schema__of_fields(const struct perf_event_attr *attr);
/* A schema is freed with its last reference. Both take NULL, and any thread may call them. */
struct userdata_schema *userdata_schema__get(struct userdata_schema *schema);
void userdata_schema__put(struct userdata_schema *schema);

/* Returns declaration number @index, or NULL after the last. @schema may be NULL. */
const struct userdata_declaration *
userdata_schema__declaration(const struct userdata_schema *schema, unsigned int index);

/*
 * Go through the places of declaration @index: in each layout that has it, and then in the
 * attr. *@cursor starts at 0. Returns false after the last.
 */
bool userdata_schema__next_place(const struct userdata_schema *schema, unsigned int index,
				 __u32 *cursor, struct userdata_place *place, size_t sz);

#define userdata_schema__for_each_place(schema, index, place) \
	for (__u32 __at = 0; \
	     userdata_schema__next_place(schema, index, &__at, place, sizeof(*(place)));)

/*
 * Go through the programs whose values could not be had. *@cursor starts at 0. Returns the
 * reason and sets *@program, or returns NULL after the last. Escape both for a terminal.
 */
const char *userdata_schema__next_problem(const struct userdata_schema *schema, __u32 *cursor,
					  const char **program);

/*
 * Go through the programs in which work can wait while no thread does, so that no sample of
 * PERF_COUNT_SW_OFF_CPU shows the wait. *@cursor starts at 0. Returns what the program has that
 * waits so, such as "goroutines", and sets *@program; or returns NULL after the last.
 */
const char *userdata_schema__next_parked(const struct userdata_schema *schema, __u32 *cursor,
					 const char **program);

/* Do the samples of an event with @attr hold all that the declarations refer to? */
bool userdata_schema__fits(const struct userdata_schema *schema,
			   const struct perf_event_attr *attr);

/*
 * Store @schema in *@data, which the caller frees. It has the layout @id, or for 0, all
 * layouts. If it would take more than @max bytes, it is stored without the names of numbers,
 * with a warning. Returns its size.
 */
ssize_t userdata_schema__store(const struct userdata_schema *schema, __u32 id, size_t max,
			       void **data, struct userdata_error *error);
/*
 * Load what was stored for an event with @attr. If *@schema is NULL it gets a new schema;
 * otherwise that schema gets any new layouts and keys. @data need not be trusted.
 */
int userdata_schema__load(struct userdata_schema **schema, const struct perf_event_attr *attr,
			  const void *data, size_t size, struct userdata_error *error);
/*
 * For a stream of samples: returns the id of a layout that this has not returned yet, or
 * that has gained keys since, or else 0. Only one thread may call it.
 */
__u32 userdata_schema__next_change(struct userdata_schema *schema);

/* Can the kernel have copied bytes that no value shows? See userdata_reader__sift(). */
bool userdata_schema__needs_sifting(const struct userdata_schema *schema);

/* Samples */

/**
 * struct userdata_sample - the user data of one sample
 * @sz: sizeof(struct userdata_sample)
 * @schema: the schema of its event
 * @attr: the attr of its event
 * @data: the part that PERF_SAMPLE_USER_DATA adds, aligned to 8 bytes
 * @size: the bytes at @data. Since that part is the last, they can be all up to the end
 *	of the record.
 * @regs: the registers of PERF_SAMPLE_REGS_USER, or %NULL if the sample has none
 * @other_program: a bit for each declaration that the caller knows was not meant for the
 *	sample's program. The kernel follows a field of the attr in any task.
 * @pid: its process; needed only for sifting
 * @batch: for sifting, 0 or a number that saves work. Samples may share a number if all of
 *	them had been taken before the first was sifted.
 * @swapped: the program had the other byte order. The kernel's own structures at @data
 *	must be in this machine's order all the same.
 */
struct userdata_sample {
	size_t				sz;
	const struct userdata_schema	*schema;
	const struct perf_event_attr	*attr;
	const void			*data;
	size_t				size;
	const __u64			*regs;
	__u64				other_program;
	__u32				pid;
	__u32				batch;
	bool				swapped;
};

/* What these are given is valid only during the call. The second returns whether to go on. */
typedef void (*userdata_value_fn)(const struct userdata_value *value, void *arg);
typedef bool (*userdata_frame_fn)(const struct userdata_frame *frame, void *arg);

/*
 * A reader makes values of one sample at a time. It also remembers what keys stand for, and
 * the SQL statements that it has seen, so use one reader for a whole profile.
 */
struct userdata_reader;

/* Returns NULL without memory. */
struct userdata_reader *userdata_reader__new(void);
void userdata_reader__delete(struct userdata_reader *reader);

/*
 * Make @sample the one that the following functions read. All that it points to must last
 * meanwhile. Its data need not be trusted: the only failure is a wrong @sample->sz.
 */
int userdata_reader__load(struct userdata_reader *reader, const struct userdata_sample *sample);

/*
 * The kernel sends the names of an interpreter's function once, in a PERF_RECORD_USER_DATA, and
 * a sample has only their key. Pass each such record to this function before loading the samples
 * that follow it. @record comes after the record's header, and @size bytes can be read there.
 * As for a sample, the kernel's structures must be in this machine's byte order.
 */
int userdata_reader__learn(struct userdata_reader *reader,
			   const struct perf_user_data_record *record, size_t size);

/**
 * enum userdata_keys - whether a reader has learnt the keys of its sample
 * @USERDATA_KEYS_KNOWN: it has learnt all of them
 * @USERDATA_KEYS_AWAITED: the kernel could not read all of the sample, and may send a second
 *	reading when the thread returns to user mode. Loading the sample after that gives more.
 * @USERDATA_KEYS_UNKNOWN: it has missed a record from before the sample, as it can in a ring
 *	that overwrites itself. The stack ends there, with %USERDATA_NOT_RECORDED.
 */
enum userdata_keys {
	USERDATA_KEYS_KNOWN,
	USERDATA_KEYS_AWAITED,
	USERDATA_KEYS_UNKNOWN,
};

enum userdata_keys userdata_reader__keys(struct userdata_reader *reader);

/* Call @fn with each value, even if it is missing, and with each label that the sample has. */
void userdata_reader__walk(struct userdata_reader *reader, userdata_value_fn fn, void *arg);
/* The same, but save the time for declarations that cannot give a value called @name. */
void userdata_reader__seek(struct userdata_reader *reader, const char *name, userdata_value_fn fn,
			   void *arg);
/* Returns the state of declaration @index as a whole. */
enum userdata_state userdata_reader__state(struct userdata_reader *reader, unsigned int index);
/* Returns why userdata_reader__walk() gives no value called @name. */
enum userdata_state userdata_reader__why_absent(struct userdata_reader *reader, const char *name);
/*
 * Returns "gil" if the futex at @address is part of the lock that the sampled thread needs to
 * run Python, and otherwise NULL. PERF_COUNT_SW_OFF_CPU has that address as PERF_SAMPLE_ADDR.
 */
const char *userdata_reader__name_futex(struct userdata_reader *reader, __u64 address);

/*
 * Call @fn with each frame of the interpreter's stack, from the innermost. Returns
 * %USERDATA_OK if those were all, or else why there are no more, or none.
 */
enum userdata_state userdata_reader__walk_frames(struct userdata_reader *reader,
						 userdata_frame_fn fn, void *arg);

/**
 * enum userdata_role - what a native function has to do with running an interpreter's frames
 * @USERDATA_ROLE_NONE: nothing
 * @USERDATA_ROLE_LOOP: it is the interpreter's loop, which is called once for each frame
 *	that has @is_entry
 * @USERDATA_ROLE_IN_LOOP: the loop calls it to run instructions
 * @USERDATA_ROLE_CALLS_LOOP: native code calls it to enter the loop
 */
enum userdata_role {
	USERDATA_ROLE_NONE,
	USERDATA_ROLE_LOOP,
	USERDATA_ROLE_IN_LOOP,
	USERDATA_ROLE_CALLS_LOOP,
};

/* Returns the role of the native function @symbol in running the frames that were walked last. */
enum userdata_role userdata_reader__runs_frames(const struct userdata_reader *reader,
						const char *symbol);

/*
 * The kernel can copy bytes that no value shows, such as the last statement of an idle
 * server. Write the user data to @out without those, for storing it.
 * The sample must be from this machine, and @room at least its size. Returns the size of the
 * result, which can be larger than before; or 0 if it does not fit.
 */
size_t userdata_reader__sift(struct userdata_reader *reader, void *out, size_t room);

/* Sessions
 *
 * A session finds the values of some expressions in the processes that are profiled, and
 * tells the kernel where they are. The calls come in this order:
 *
 *	userdata_session__open()	checks the expressions, and the right to sample
 *	userdata_session__start()	binds processes, now and as they come
 *	userdata_sampler__open()	or userdata_session__fill_attr() and perf_event_open()
 *	userdata_session__report()	stops, and says which expressions have given nothing
 *	userdata_session__close()
 *
 * A started session has threads of its own, in which all signals are blocked. They add
 * layouts to the schema, and they can call the userdata_log_fn. Different threads can use
 * different sessions and samplers at once. A child of fork() must not use its parent's.
 *
 * A session can run for ever. Within a second of the last process that keeps a mount busy, it
 * has closed all files there. It forgets a program ten seconds after the program's last process.
 * Only the schema keeps growing, unless the caller uses userdata_session__prepare_switch().
 */
struct userdata_session;

/*
 * Returns the &enum perf_user_data_version of the running kernel, or -1 if the kernel does
 * not state a version. The functions below do not need this to be called.
 */
int userdata_kernel_version(void);

/*
 * Check the syntax of @expr, which is [NAME=]EXPR[:TYPE] or a preset such as "python".
 * Returns 1 if it has to be looked up in programs, or 0 if it has only registers and addresses.
 */
int userdata_check_syntax(const char *expr, struct userdata_error *error);

/**
 * struct userdata_problem - something that does not work; valid only while it is passed on
 * @error: what it is
 * @program: the path or the name of the one program that it is about, or %NULL
 * @is_fatal: it makes the function fail. Otherwise, the profile only lacks some values.
 */
struct userdata_problem {
	const struct userdata_error	*error;
	const char			*program;
	bool				is_fatal;
};

/**
 * struct userdata_session_opts - what to sample, and in which processes
 * @sz: sizeof(struct userdata_session_opts)
 * @exprs: the expressions and presets, and %NULL
 * @pids: running processes to profile, and 0. A thread's id stands for its process.
 * @command: the arguments of a command to profile, and %NULL. The caller starts the command
 *	itself; see userdata_session__start(). This cannot be combined with @pids.
 * @exes: the paths or command names of executables, and %NULL. Variables and presets are
 *	then looked for only in these programs, but next to a variable, "auto" still covers all
 *	programs. A copy with the same build id, size and time is the same program.
 *	Without @exes, variables are looked for in the programs of @pids or @command, and presets
 *	in all programs. Without @pids or @command, @exes implies @whole_machine.
 * @debug_dir: a directory that has debug files as .build-id/XX/REST/debug
 * @arg: is passed to the functions below that take it
 * @on_problem: gets each fatal problem of userdata_session__open(), so that one run can show
 *	all mistakes, and each problem of userdata_session__report(). From the start on, it also
 *	gets each program whose values cannot be had, at once and only once. Any thread can make
 *	that call, in which the function must not use the session.
 * @reserved: returns %NULL if a value may be called @name. Otherwise it says what the name
 *	stands for already, in words that follow "'name' is".
 * @demangle: returns the source name of a symbol that the library cannot demangle itself, in
 *	memory from malloc(), or %NULL. The session's threads call it too.
 * @on_resume: is called by a thread of the session when it lets the thread @tid of a held
 *	command go on, so that the caller can tell those waits from the command's own
 * @whole_machine: profile all processes. This cannot be combined with @pids.
 * @by_task: even for the whole machine, the caller opens its events on tasks and not on CPUs
 * @descendants: also profile the descendants that @pids have now. Later children always count.
 * @stacks: make "auto" mean "auto:stack"
 * @delayed: sampling begins late, so a program may get its variables only by then
 * @trial_run: to check a name that may be in a library, the session may execute a program of
 *	@command or @exes. That trial is traced, and is killed before the program can do anything.
 * @hold: make @command wait for its bindings, so that it has values from main() on. The
 *	session traces the command, and stops doing so before the command could notice.
 * @unused: must be false. It leaves no padding, which a later version could take for a member.
 *
 * Only @sz and @exprs are always needed. The arrays need only last for userdata_session__open().
 *
 * With @trial_run or @hold, the caller gets SIGCHLD for processes other than its command, and
 * for stops of the command unless it uses SA_NOCLDSTOP. During a trial run, and from the start
 * of a held command until the session is stopped, the caller may wait for children only with
 * WNOWAIT, and has to ignore a child in the state CLD_TRAPPED.
 */
struct userdata_session_opts {
	size_t			sz;
	const char * const	*exprs;
	const pid_t		*pids;
	const char * const	*command;
	const char * const	*exes;
	const char		*debug_dir;
	void			*arg;
	void			(*on_problem)(const struct userdata_problem *problem, void *arg);
	const char		*(*reserved)(const char *name, void *arg);
	char			*(*demangle)(const char *symbol);
	void			(*on_resume)(pid_t tid, void *arg);
	bool			whole_machine;
	bool			by_task;
	bool			descendants;
	bool			stacks;
	bool			delayed;
	bool			trial_run;
	bool			hold;
	bool			unused;
};

/*
 * Make *@session, unless it is known already that an expression cannot be sampled. No process
 * is bound yet. If there are several mistakes, @error has the first.
 */
int userdata_session__open(struct userdata_session **session,
			   const struct userdata_session_opts *opts, struct userdata_error *error);
/* Stop @session, which may be NULL, and free it. Events that are open keep their bindings. */
void userdata_session__close(struct userdata_session *session);

/*
 * Add the user data to @attr, along with any PERF_SAMPLE_REGS_USER that it needs. The attr
 * refers to a descriptor of the session, so open its events before closing the session.
 */
void userdata_session__fill_attr(const struct userdata_session *session,
				 struct perf_event_attr *attr);
/* Returns the schema of those events. To keep it after the session, use userdata_schema__get(). */
struct userdata_schema *userdata_session__schema(const struct userdata_session *session);
/*
 * Returns the processes to open the events on, and their number in *@nr. Those are the @pids
 * of the options, any descendants that may be sampled, and a command once it has been started.
 * For the whole machine there are none.
 */
const pid_t *userdata_session__pids(const struct userdata_session *session, size_t *nr);

/*
 * Bind the processes that exist, and go on binding new processes and libraries in a thread.
 * With a @command in the options, @child is the process that will execute it, and that waits
 * until this function has returned. Otherwise @child is 0. A session can be started once.
 */
int userdata_session__start(struct userdata_session *session, pid_t child,
			    struct userdata_error *error);
/*
 * These two are for a caller that switches to a new file from time to time. After the first,
 * it reads all rings, and stores the schema in the old file. A sample that reaches its ring
 * later needs no record of a key from before the call, since the kernel sends those again. So any
 * such record in that reading belongs in both files. The first call takes some milliseconds.
 *
 * The second call frees the layouts that only the old file needs, so no other thread may be
 * reading the schema. userdata_schema__next_change() then returns each of the others again.
 */
void userdata_session__prepare_switch(struct userdata_session *session);
void userdata_session__finish_switch(struct userdata_session *session);
/* End the session's threads. The schema does not change after this. It can be repeated. */
void userdata_session__stop(struct userdata_session *session);
/*
 * Stop @session, and pass each expression that has given nothing to the options' @on_problem.
 * Fails, with the first fatal problem, if an expression has turned out to be in no program.
 */
int userdata_session__report(struct userdata_session *session, struct userdata_error *error);

/* Samplers
 *
 * A sampler opens an event on each thread or CPU of a session, and reads their rings. A
 * program that has its own code for that does not need a sampler.
 */
struct userdata_sampler;

/**
 * struct userdata_sample_info - the rest of a sample; valid only while it is passed on
 * @ip: the address of the instruction
 * @pid: the process
 * @tid: the thread
 * @time: when the sample was taken. Samples of different CPUs do not come in order.
 * @period: how many events the sample stands for
 */
struct userdata_sample_info {
	__u64	ip;
	__u32	pid, tid;
	__u64	time, period;
};

/* @reader has the sample loaded. */
typedef void (*userdata_sample_fn)(struct userdata_reader *reader,
				   const struct userdata_sample_info *info, void *arg);

/*
 * Start sampling for @session, which must have been started. @attr says which event to sample
 * and how often, and its sample_type must be 0. The sampler does not need the session later on.
 */
int userdata_sampler__open(struct userdata_sampler **sampler,
			   const struct userdata_session *session,
			   const struct perf_event_attr *attr, struct userdata_error *error);
/* @sampler may be NULL. */
void userdata_sampler__close(struct userdata_sampler *sampler);
/* Call @fn with the samples that have gathered, and with those of the next @msecs milliseconds. */
void userdata_sampler__read(struct userdata_sampler *sampler, unsigned int msecs,
			    userdata_sample_fn fn, void *arg);
/* Returns how many samples the kernel has dropped so far because they were not read in time. */
__u64 userdata_sampler__lost(const struct userdata_sampler *sampler);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* __USERDATA_H */
