// SPDX-License-Identifier: GPL-2.0
/*
 * Samples tasks that keep changing (see churn.c) with random events, whose
 * bindings keep changing too, and tries random attrs and descriptions, valid or
 * not. Meant for a kernel with the debug options on.
 *
 * PERF_SEED seeds the choices. The run ends once it has decoded
 * PERF_STRESS_SAMPLES samples and tried PERF_STRESS_ATTRS attrs, and fails if
 * that takes more than PERF_STRESS_SECONDS.
 */

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "churn.h"
#include "mthp.h"
#include "nmi.h"
#include "pebs.h"
#include "random_tree.h"
#include "util.h"

#define RINGS		32
/* An event is replaced after this many samples, or seconds. */
#define RING_SAMPLES	2000
#define RING_SECONDS	15
/* Tried in one go, while the rings fill up and no NMIs are raised. */
#define ATTR_BATCH	32

#define SETS		3
#define TREES		16
/* A set is replaced after this many samples of all events. */
#define SET_SAMPLES	10000
/* An id says which set it was bound in, to whom, and which tree it has. */
#define ID(set, target, tree)	((1 + (set)) << 16 | (target) << 8 | (tree))
#define ID_SET(id)		(((id) >> 16) - 1)
#define ID_TARGET(id)		((id) >> 8 & 0xff)
#define ID_TREE(id)		((id) & 0xff)
/* A target is the number of a worker, or this program's file. */
#define TARGET_FILE	CHURN_WORKERS

/* This node of each tree is a ONCE, whose block copies the ID of the process. */
#define ID_ONCE		5

struct definition {
	__u64	key, value;
};

static struct slot {
	struct ring	ring;
	unsigned long	samples;
	double		opened;
	bool		all_tasks;
	/* The number that its set had when it was opened. */
	unsigned int	set;
	/* What the ring has had for ID_ONCE. */
	struct definition *definitions;
	unsigned long	nr_definitions;
} slots[RINGS];

/* Profilers that come and go. Each is an event that only holds the set. */
static struct set {
	int		fd;
	unsigned int	number;
} sets[SETS];

static struct tree trees[TREES];

static unsigned long samples, nmi_samples, pebs_samples, own_values, attrs, valid_attrs;
static unsigned long bound_samples, bound_values, binds, nr_sets;
static unsigned long records, keyed_values, second_chances;
static unsigned long by_status[PERF_USER_DATA_SKIPPED + 1];
static pid_t workers[CHURN_WORKERS];

/* The documented rules, written down anew. */
static int model_errno(const struct perf_event_attr *attr)
{
	static const struct perf_user_data_field unused, bound = BOUND(NEW_SET);
	unsigned long total = 0;
	bool ended = false;

	for (int i = 0; i < PERF_USER_DATA_MAX_FIELDS; i++) {
		const struct perf_user_data_field *f = &attr->sample_user_data[i];

		ended |= !f->base;
		if (ended) {
			if (!i || memcmp(f, &unused, sizeof(unused)))
				return -EINVAL;
			continue;
		}

		if (f->base == PERF_USER_DATA_BASE_BOUND) {
			if (memcmp(f, &bound, sizeof(bound)))
				return -EINVAL;
			ended = true;
			continue;
		}

		if (f->base > PERF_USER_DATA_BASE_ABS || f->format > PERF_USER_DATA_SLICE ||
		    f->nr_loads > PERF_USER_DATA_MAX_LOADS || !f->size || f->__reserved)
			return -EINVAL;
		if (f->format == PERF_USER_DATA_SLICE && !f->nr_loads)
			return -EINVAL;
		if (f->base == PERF_USER_DATA_BASE_REG ?
		    f->reg > 63 || !(SAMPLED_REGS & REG_BIT(f->reg)) : f->reg)
			return -EINVAL;
#ifndef __x86_64__
		if (f->base == PERF_USER_DATA_BASE_X86_FS || f->base == PERF_USER_DATA_BASE_X86_GS)
			return -EINVAL;
#endif
		for (int j = f->nr_loads; j < PERF_USER_DATA_MAX_LOADS; j++) {
			if (f->load_offset[j])
				return -EINVAL;
		}
		total += f->size;
	}

	return total > PERF_USER_DATA_MAX_SIZE ? -EOVERFLOW : 0;
}

static void random_field(struct perf_user_data_field *field)
{
	const long offsets[] = { 0, pick(8192) - 4096, (long)slots, random_u64() };

	*field = (struct perf_user_data_field){ .base = 1 + pick(PERF_USER_DATA_BASE_ABS) };
	if (field->base == PERF_USER_DATA_BASE_REG)
		field->reg = pick(34);
	field->offset = offsets[pick(ARRAY_SIZE(offsets))];
	random_shape(field);
}

static void try_random_attr(void)
{
	struct perf_event_attr attr = { PAGE_FAULTS, USER_DATA(), .inherit = pick(2) };
	char *bytes = (char *)attr.sample_user_data;
	int want, got;

	for (int i = pick(PERF_USER_DATA_MAX_FIELDS); i >= 0; i--)
		random_field(&attr.sample_user_data[i]);
	for (int i = pick(3); i > 0; i--)
		bytes[pick(PERF_USER_DATA_MAX_FIELDS) * 48 + pick(pick(2) ? 8 : 48)] = pick(256);

	/* Not whichever descriptor chance has put there. */
	for (int i = 0; i < PERF_USER_DATA_MAX_FIELDS; i++) {
		if (attr.sample_user_data[i].base == PERF_USER_DATA_BASE_BOUND)
			attr.sample_user_data[i].offset = NEW_SET;
	}

	want = -model_errno(&attr);
	got = pick(2) ? event_errno(&attr, 0, -1) : event_errno(&attr, -1, 0);
	if (got != want)
		fail("attr %lu: errno %d, not %d", attrs, got, want);

	attrs++;
	valid_attrs += !got;
}

static void try_random_tree(void)
{
	static int file;
	struct tree tree;
	int got;

	/* Nobody runs it. */
	file = file ?: memfd_create("target", MFD_CLOEXEC);
	random_tree(&tree, PERF_USER_DATA_COPY_TABLE);
	damage_tree(&tree);

	got = bind_fd(sets[pick(SETS)].fd, PERF_USER_DATA_TARGET_EXE, file, 1, &tree);
	if (got != -tree_errno(&tree))
		fail("tree %lu: errno %d, not %d", attrs, got, -tree_errno(&tree));
}

/* Each starts with the IDs of thread and process, and then leads anywhere. */
static void make_trees(void)
{
	for (struct tree *tree = trees; tree < trees + TREES; tree++) {
		do {
			tree->nr = churn_nodes(tree->node);
			check(tree->nr + 1 == ID_ONCE);
			tree->node[tree->nr++] = (struct perf_user_data_node){
				.parent = ID_ONCE - 1, ONCE(1)
			};
			tree->node[tree->nr++] = (struct perf_user_data_node){
				.parent = ID_ONCE, BYTES(8)
			};
			grow_tree(tree, tree->nr + pick(pick(4) ? 4 : 16),
				  PERF_USER_DATA_COPY_TABLE);
			tree->flags = pick(2) ? PERF_USER_DATA_SECOND_CHANCE : 0;
		} while (tree_errno(tree));
	}
}

static void rebind(struct set *set)
{
	int target = pick(CHURN_WORKERS + 1), err;
	const struct tree *tree = pick(8) ? &trees[pick(TREES)] : NULL;
	__u32 id = tree ? ID(set->number, target, tree - trees) : 0;

	if (target == TARGET_FILE)
		err = bind_path(set->fd, "/proc/self/exe", id, tree);
	else
		err = bind_pid(set->fd, workers[target], id, tree);

	if (err && (tree || err != ENOENT))
		fail("cannot bind: %s", strerror(err));
	binds++;

	if (!pick(64))
		check(!ioctl(set->fd, PERF_EVENT_IOC_FORGET_USER_DATA));
}

/* The old set lives on until its last slot is closed. */
static void renew_set(struct set *set)
{
	struct perf_event_attr attr = { PAGE_FAULTS, USER_DATA(BOUND(NEW_SET)), .disabled = 1 };

	if (set->fd)
		close(set->fd);
	set->fd = event_open(&attr, 0, -1, 0);
	check(set->fd > 0);
	set->number = nr_sets++ % 0xffff;
	for (int i = 0; i < 4; i++)
		rebind(set);
}

static void use_pebs(struct perf_event_attr *attr)
{
	attr->type = PERF_TYPE_RAW;
	attr->config = pebs_event();
	attr->sample_period = 50021;
	attr->precise_ip = 1 + pick(2);
	attr->exclude_kernel = pick(2);
	attr->exclude_callchain_kernel = 1;
	lower_precision(attr);
}

static void check_record(struct ring *ring, const void *record)
{
	const struct perf_user_data_record *head = record + sizeof(struct perf_event_header);
	/* The ring is the first member of its slot. */
	struct slot *slot = (struct slot *)ring;
	struct definition new = { head->key };
	static struct items items;

	if (ID_SET(head->id) != slot->set || ID_TREE(head->id) >= TREES)
		fail("a record has the id %#x in set %u", head->id, slot->set);

	take_record(record, &trees[ID_TREE(head->id)], &items);
	records++;
	second_chances += !head->node;
	if (head->node != ID_ONCE)
		return;

	if (!head->status)
		memcpy(&new.value, items.item[0]->data, sizeof(new.value));
	slot->definitions = reallocarray(slot->definitions, slot->nr_definitions + 1, sizeof(new));
	check(slot->definitions);
	slot->definitions[slot->nr_definitions++] = new;
}

/*
 * Fields 0 and 1 lead to the ID of the thread, and field 2 to that of the
 * process. Field 3 leads anywhere, or to the bindings, which may also take the
 * place of all four. Slot 0 has the NMIs, and the next two have PEBS if there is any.
 */
static void open_slot(struct slot *slot)
{
	struct perf_event_attr attr = { PAGE_FAULTS, USER_DATA() };
	int cpu = pick(sysconf(_SC_NPROCESSORS_ONLN));

	churn_fields(attr.sample_user_data, pick(2));
	do {
		random_field(&attr.sample_user_data[3]);
	} while (model_errno(&attr));

	if (pick(8)) {
		struct set *set = &sets[pick(SETS)];
		int field = pick(4) ? 0 : 3;

		if (!field)
			memset(attr.sample_user_data, 0, sizeof(attr.sample_user_data));
		attr.sample_user_data[field] = (struct perf_user_data_field)BOUND(set->fd);
		slot->set = set->number;
	}

	if (!pick(4))
		random_members(&attr);

	slot->all_tasks = slot <= &slots[1] || pick(2);
	attr.inherit = !slot->all_tasks;

	if (slot == slots) {
		use_nmis(&attr);
		/* The x86 frame pointer unwinder can warn about a trace from there. */
		attr.exclude_callchain_kernel = 1;
		cpu = 0;
	} else if (slot <= &slots[2] && pebs_event()) {
		use_pebs(&attr);
	} else if (!pick(4)) {
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
		attr.sample_period = 5000000;
	} else if (!pick(3)) {
		use_tracepoint(&attr, pick(2) ? "sched/sched_switch" : "sched/sched_waking");
	}

	ring_open(&slot->ring, &attr, slot->all_tasks ? -1 : workers[pick(CHURN_WORKERS)], cpu);
	slot->ring.other = check_record;
	slot->nr_definitions = 0;
	slot->samples = 0;
	slot->opened = seconds();
}

static void check_id(const struct slot *slot, const struct sample *s, int i, __u32 id)
{
	__u64 value = field_u64(s, i);

	by_status[field_of(s, i).res.status]++;
	if (field_of(s, i).res.status != PERF_USER_DATA_OK || !value)
		return;

	/* Other programs have anything there, but not our mark. */
	if (value == CHURN_ID(id))
		own_values++;
	else if (!slot->all_tasks || value >> 32 == CHURN_MARK)
		fail("field %d of thread %u/%u at %#llx is %#llx", i, s->pid, s->tid, s->ip, value);
}

/* The ring has had the key, and had it for this very process. */
static void check_key(const struct slot *slot, const struct sample *s, const void *key)
{
	for (unsigned long i = slot->nr_definitions; i--;) {
		const struct definition *known = &slot->definitions[i];

		if (memcmp(&known->key, key, sizeof(known->key)))
			continue;

		if (known->value && known->value != CHURN_ID(s->pid))
			fail("a key of process %u stands for %#llx", s->pid, known->value);
		keyed_values += !!known->value;
		return;
	}

	fail("a key of process %u has come before its record", s->pid);
}

/* Here no other program may give anything, and a sample has only its own set's ids. */
static void check_bound(const struct slot *slot, const struct sample *s)
{
	__u32 id = bound_of(s).head.id;
	static struct items items;

	if (!id)
		return;

	if (ID_SET(id) != slot->set || ID_TREE(id) >= TREES || s->pid == getppid() || s->pid == 1)
		fail("process %u has the id %#x in set %u", s->pid, id, slot->set);

	for (int i = 0; i < CHURN_WORKERS; i++) {
		if (s->pid == workers[i] && ID_TARGET(id) != i && ID_TARGET(id) != TARGET_FILE)
			fail("worker %d has the id %#x", i, id);
	}

	if (bound_of(s).head.status == PERF_USER_DATA_SKIPPED) {
		by_status[PERF_USER_DATA_SKIPPED]++;
		return;
	}

	take_items(s, &trees[ID_TREE(id)], &items);
	bound_samples++;
	if (!items.item[3]->status)
		check_key(slot, s, items.item[3]->data);

	for (int i = 0; i < 3; i++) {
		__u64 value = 0;

		memcpy(&value, items.item[i]->data, items.item[i]->size);
		if (items.item[i]->status != PERF_USER_DATA_OK || !value)
			continue;

		if (value != CHURN_ID(i < 2 ? s->tid : s->pid))
			fail("item %d of thread %u/%u at %#llx is %#llx", i, s->pid, s->tid, s->ip,
			     value);
		bound_values++;
	}
}

static void drain(struct slot *slot)
{
	struct sample s;

	while (slot->samples < RING_SAMPLES && ring_next(&slot->ring, &s)) {
		for (int i = 0; i < 3 && field_of(&s, i).data; i++)
			check_id(slot, &s, i, i < 2 ? s.tid : s.pid);
		check_bound(slot, &s);
		slot->samples++;
		samples++;
		nmi_samples += slot == slots || slot->ring.attr.type == PERF_TYPE_RAW;
		pebs_samples += !!slot->ring.attr.precise_ip;
	}

	if (slot->samples == RING_SAMPLES || seconds() > slot->opened + RING_SECONDS) {
		ring_close(&slot->ring);
		open_slot(slot);
	}
}

/* What the tasks must have been through, as /proc/vmstat and sysfs count it. */
struct upheavals {
	long	folios, shared_folios, migrated;
};

static struct upheavals count_upheavals(void)
{
	struct upheavals now = { mthp_count("anon_fault_alloc"), mthp_count("shmem_alloc") };
	FILE *vmstat = fopen("/proc/vmstat", "r");
	char line[128];

	check(vmstat);
	while (fgets(line, sizeof(line), vmstat))
		sscanf(line, "pgmigrate_success %ld", &now.migrated);
	fclose(vmstat);

	return now;
}

static void report_upheavals(const struct upheavals *before, bool mthp)
{
	struct upheavals now = count_upheavals();

	now.folios -= before->folios;
	now.shared_folios -= before->shared_folios;
	now.migrated -= before->migrated;
	ksft_print_msg("large folios: %ld anonymous, %ld shared; %ld pages migrated\n",
		       now.folios, now.shared_folios, now.migrated);

	if (mthp)
		ksft_test_result(now.folios && now.shared_folios, "large folios\n");
	else
		ksft_test_result_skip("large folios: needs transparent huge pages of 64 KiB\n");

	if (!access("/sys/devices/system/node/node1", F_OK))
		ksft_test_result(now.migrated, "migration\n");
	else
		ksft_test_result_skip("migration: needs two NUMA nodes\n");
}

int main(int argc, char **argv)
{
	unsigned long want_samples = env_number("PERF_STRESS_SAMPLES", 3000000);
	unsigned long want_attrs = env_number("PERF_STRESS_ATTRS", 100000);
	unsigned long limit = env_number("PERF_STRESS_SECONDS", 7200);
	unsigned long seed = env_number("PERF_SEED", 1);
	double start = seconds(), report = start;
	struct mthp_settings settings;
	struct upheavals before;
	bool mthp, done = false;

	if (argc > 1)
		return churn_after_exec();

	need_root();
	ksft_print_header();
	ksft_set_plan(3);
	ksft_print_msg("PERF_SEED=%lu\n", seed);
	srandom(seed);
	mthp = mthp_enable(&settings);
	before = count_upheavals();

	for (int i = 0; i < CHURN_WORKERS; i++)
		workers[i] = churn_start(random(), i % 2);
	/* Keep up with them: a sample that does not fit its ring is not checked. */
	check(!setpriority(PRIO_PROCESS, 0, -5));
	make_trees();
	for (int i = 0; i < SETS; i++)
		renew_set(&sets[i]);
	for (int i = 0; i < RINGS; i++)
		open_slot(&slots[i]);

	while (!done && seconds() < start + limit) {
		await_nmis();
		for (int i = 0; i < RINGS; i++)
			drain(&slots[i]);

		rebind(&sets[pick(SETS)]);
		if (samples > nr_sets * SET_SAMPLES)
			renew_set(&sets[pick(SETS)]);

		/* Spread the attrs over the run. */
		for (int i = 0; i < ATTR_BATCH && attrs * want_samples <= samples * want_attrs;
		     i++) {
			try_random_tree();
			try_random_attr();
		}

		if (waitpid(-1, NULL, WNOHANG))
			fail("a worker has died");

		done = samples >= want_samples && attrs >= want_attrs;
		if (done || seconds() > report + 30) {
			report = seconds();
			ksft_print_msg("%.0f s: %lu samples (%lu in NMIs), %lu attrs (%lu valid)\n",
				       report - start, samples, nmi_samples, attrs, valid_attrs);
		}
	}

	for (int i = 0; i < CHURN_WORKERS; i++)
		kill_child(workers[i]);
	mthp_restore(&settings);
	report_upheavals(&before, mthp);

	ksft_print_msg("fields: %lu OK (%lu the task's ID), %lu NO_USER, %lu NULL, %lu FAULT\n",
		       by_status[PERF_USER_DATA_OK], own_values, by_status[PERF_USER_DATA_NO_USER],
		       by_status[PERF_USER_DATA_NULL], by_status[PERF_USER_DATA_FAULT]);
	ksft_print_msg("bindings: %lu sets, %lu binds, %lu samples with one, %lu IDs in those\n",
		       nr_sets, binds, bound_samples, bound_values);
	ksft_print_msg("keys: %lu records, of which %lu are second chances; %lu IDs by key\n",
		       records, second_chances, keyed_values);
	ksft_print_msg("%lu reads were skipped\n", by_status[PERF_USER_DATA_SKIPPED]);
	if (pebs_event())
		ksft_print_msg("%lu samples were of PEBS records\n", pebs_samples);
	if (!done)
		ksft_print_msg("not done after %lu s\n", limit);

	ksft_test_result(done && own_values && bound_values && keyed_values && nmi_samples,
			 "stress\n");
	ksft_finished();
}
