// SPDX-License-Identifier: GPL-2.0
/*
 * Compare samples of random descriptions, which lead through random memory, with a
 * model of the documented behaviour. The other members of each sample are random too.
 * PERF_SEED and PERF_RUNS vary the run.
 */

#include <limits.h>

#include "../kselftest_harness.h"
#include "arena.h"
#include "random_tree.h"
#include "util.h"

/* A tree that is being read as the documentation says. The arrays are by node number. */
struct tree_model {
	const struct tree	*tree;
	const struct plant	*plant;
	unsigned long		addr[PERF_USER_DATA_MAX_NODES + 1];
	int			status[PERF_USER_DATA_MAX_NODES + 1];
	unsigned long		integer[PERF_USER_DATA_MAX_NODES + 1];
	int			integer_status[PERF_USER_DATA_MAX_NODES + 1];
	/* Whether to first store what lets each node get somewhere. */
	bool			laying;
	unsigned long		by_status[PERF_USER_DATA_CUT + 1];
	size_t			size;
	char			items[PERF_USER_DATA_MAX_ITEMS_SIZE];
};

static int model_step(struct tree_model *m, const struct perf_user_data_node *node,
		      unsigned long start, unsigned long *addr)
{
	unsigned long pointer = 0, ones = node->load == 4 ? UINT_MAX : ULONG_MAX;

	start = untag(start);
	if (!node->load) {
		*addr = untag(start + node->offset);
		return PERF_USER_DATA_OK;
	}

	if (m->laying) {
		const unsigned long broken[] = { 0, 0, 1, ULONG_MAX, 4096, random_u64() };

		pointer = (random_address() - node->offset) >> node->shift;
		store(start, node->load, pick(8) ? pointer : broken[pick(ARRAY_SIZE(broken))]);
		pointer = 0;
	}

	if (!readable(start) || !readable(start + node->load - 1))
		return PERF_USER_DATA_FAULT;

	memcpy(&pointer, (void *)start, node->load);
	if (pointer == ones || !(pointer >> node->clear))
		return PERF_USER_DATA_NULL;

	*addr = untag((pointer >> node->clear << node->clear << node->shift) + node->offset);
	return PERF_USER_DATA_OK;
}

static void model_locate(struct tree_model *m, unsigned int nr)
{
	const struct perf_user_data_node *node = &m->tree->node[nr - 1];
	unsigned long start = node->parent ? m->addr[node->parent] :
			      node->base == PERF_USER_DATA_BASE_REG ? m->plant->reg[node->reg] :
			      node->base == PERF_USER_DATA_BASE_TLS ? -tls_offset(NULL) : 0;

	m->status[nr] = m->status[node->parent] ?: model_step(m, node, start, &m->addr[nr]);
}

static void model_item(struct tree_model *m, unsigned int nr, int status, size_t size)
{
	struct perf_user_data_item head = { nr, status, size };
	char *at = m->items + m->size;

	m->size += sizeof(head) + ((size + 3) & ~3);
	memset(at, 0, m->items + m->size - at);
	memcpy(at, &head, sizeof(head));
	if (size)
		memcpy(at + sizeof(head), (void *)m->addr[nr], size);
	m->by_status[status] += !m->laying;
}

static void model_node(struct tree_model *m, unsigned int nr)
{
	const struct perf_user_data_node *node = &m->tree->node[nr - 1];
	size_t size, len = node->count ? MIN(m->integer[node->count], node->max) : node->max;
	size_t width = node->step ?: 1;
	int status;

	model_locate(m, nr);
	if (node->action == PERF_USER_DATA_PASS)
		return;

	status = m->status[nr] ?: m->integer_status[node->count];
	if (m->laying && !status && is_count(node) && pick(8))
		store(m->addr[nr], node->max, pick(12));

	for (size = 0; !status && size < len; size++) {
		if (!readable(m->addr[nr] + size))
			status = PERF_USER_DATA_FAULT;
		if (status)
			break;

		/* Is this the last byte of a NUL? */
		if (node->action == PERF_USER_DATA_COPY_STRING && !((size + 1) % width) &&
		    !memcmp((char *)m->addr[nr] + size + 1 - width, "\0\0\0", width)) {
			size -= width - 1;
			break;
		}
	}

	m->integer[nr] = 0;
	m->integer_status[nr] = status;
	if (!status && is_count(node))
		memcpy(&m->integer[nr], (void *)m->addr[nr], size);
	model_item(m, nr, status, size);
}

static int model_status(const struct tree_model *m, unsigned int nr)
{
	return m->tree->node[nr - 1].action ? m->integer_status[nr] : m->status[nr];
}

static int model_repeat(struct tree_model *m, unsigned int nr)
{
	const struct perf_user_data_node *node = &m->tree->node[nr - 1];
	bool vector = node->action == PERF_USER_DATA_REPEAT_VECTOR;
	bool list = node->action == PERF_USER_DATA_REPEAT_LIST;
	unsigned long count = node->count ? m->integer[node->count] : node->max;
	size_t start = m->size;

	model_locate(m, nr);
	if (m->status[nr] || m->integer_status[node->count])
		return m->status[nr] ?: m->integer_status[node->count];

	for (unsigned long round = 0; round < node->max && (list || round < count); round++) {
		int status = PERF_USER_DATA_OK;
		size_t element = m->size;

		if (node->budget && m->size - start >= node->budget)
			return PERF_USER_DATA_CUT;

		for (unsigned int child = nr + 1; child <= tree_last(m->tree, nr); child++) {
			model_node(m, child);
			if (vector && child == nr + 1 && model_status(m, child)) {
				m->size = element;
				return PERF_USER_DATA_OK;
			}
		}

		m->addr[nr] = untag(m->addr[nr] + node->step);
		if (list)
			status = model_step(m, node, m->addr[nr], &m->addr[nr]);
		if (status)
			return status == PERF_USER_DATA_NULL ? PERF_USER_DATA_OK : status;
	}

	return list || vector || count > node->max ? PERF_USER_DATA_CUT : PERF_USER_DATA_OK;
}

static void model_tree(struct tree_model *m, bool laying)
{
	m->laying = laying;
	m->size = 0;

	for (unsigned int nr = 1; nr <= m->tree->nr; nr++) {
		if (m->tree->node[nr - 1].action < PERF_USER_DATA_REPEAT_LIST) {
			model_node(m, nr);
		} else {
			model_item(m, nr, model_repeat(m, nr), 0);
			nr = tree_last(m->tree, nr);
		}
	}
}

/* Make each root start somewhere in the arena. */
static void aim_roots(struct tree *tree, const struct plant *plant)
{
	for (struct perf_user_data_node *node = tree->node; node < tree->node + tree->nr; node++) {
		struct perf_user_data_field field = { };

		if (node->parent)
			continue;

		/* Only a register is in the arena before its offset, for a load. */
		do {
			field.reg = 0;
			random_base(&field, plant, random_address());
		} while (field.base == PERF_USER_DATA_BASE_EXE ||
			 (node->load && (field.base != PERF_USER_DATA_BASE_REG ||
					 field.reg == PLANT_ARG0)));

		node->base = field.base;
		node->reg = field.reg;
		if (!node->load)
			node->offset = field.offset;
	}
}

FIXTURE(property) {};

FIXTURE_VARIANT(property)
{
	bool looked_up;
};

FIXTURE_VARIANT_ADD(property, plain) { };
FIXTURE_VARIANT_ADD(property, looked_up) { true };

FIXTURE_SETUP(property)
{
	if (variant->looked_up)
		map_secret(NULL);
}

FIXTURE_TEARDOWN(property) {}

TEST_F_TIMEOUT(property, trees_match_the_model, 600)
{
	unsigned long seed = env_number("PERF_SEED", 1), runs = env_number("PERF_RUNS", 1000);
	static struct tree_model m;
	int set, refused = 0;

	need_root();
	TH_LOG("PERF_SEED=%lu PERF_RUNS=%lu", seed, runs);
	srandom(seed);
	map_arena();
	set = event_open(&(struct perf_event_attr){ PAGE_FAULTS, USER_DATA(BOUND(NEW_SET)) },
			 0, -1, 0);

	for (__u32 id = 1; id <= runs; id++) {
		struct perf_event_attr attr = { PAGE_FAULTS, USER_DATA(BOUND(set)) };
		char *page = absent_page();
		struct items items;
		struct plant plant;
		struct tree tree;
		struct ring ring;
		struct sample s;

		for (int i = 0; i < ARRAY_SIZE(plant.reg); i++)
			plant.reg[i] = random_address();
		plant.reg[PLANT_ARG0] = (unsigned long)page;

		/* Damage to a tree is refused just if it breaks a documented rule. */
		random_tree(&tree);
		damage_tree(&tree);
		refused += !!tree_errno(&tree);
		ASSERT_EQ(-tree_errno(&tree), bind_pid(set, 0, id, &tree));

		do {
			random_tree(&tree);
		} while (tree_errno(&tree));
		aim_roots(&tree, &plant);
		ASSERT_EQ(0, bind_pid(set, 0, id, &tree));

		m.tree = &tree;
		m.plant = &plant;
		model_tree(&m, true);
		model_tree(&m, false);

		random_members(&attr);
		ring_open(&ring, &attr, 0, -1);
		while (ring_next(&ring, &s))
			;
		plant_touch(&plant);
		ring_find(&ring, page, &s);

		take_items(&s, &tree, &items);
		ASSERT_EQ(id, bound_of(&s).head.id);
		ASSERT_EQ(m.size, bound_of(&s).head.size) TH_LOG("run %u", id);
		ASSERT_EQ(0, memcmp(m.items, bound_of(&s).items, m.size)) TH_LOG("run %u", id);
		ring_close(&ring);
	}

	TH_LOG("%d trees refused; items: %lu OK, %lu NULL, %lu FAULT, %lu CUT", refused,
	       m.by_status[PERF_USER_DATA_OK], m.by_status[PERF_USER_DATA_NULL],
	       m.by_status[PERF_USER_DATA_FAULT], m.by_status[PERF_USER_DATA_CUT]);
}

TEST_HARNESS_MAIN
