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
	struct shape		shape;
	const struct plant	*plant;
	unsigned long		addr[PERF_USER_DATA_MAX_NODES + 1];
	int			status[PERF_USER_DATA_MAX_NODES + 1];
	unsigned long		integer[PERF_USER_DATA_MAX_NODES + 1];
	int			integer_status[PERF_USER_DATA_MAX_NODES + 1];
	int			outcome[PERF_USER_DATA_MAX_NODES + 1];
	/* Whether to first store what lets each node get somewhere. */
	bool			laying;
	unsigned long		by_status[PERF_USER_DATA_CUT + 1];
	unsigned long		by_action[PERF_USER_DATA_KEY + 1];
	unsigned long		steps;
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

static void model_copy(struct tree_model *m, unsigned int nr)
{
	const struct perf_user_data_node *node = &m->tree->node[nr - 1];
	size_t size, len = node->count ? MIN(m->integer[node->count], node->max) : node->max;
	size_t width = node->step ?: 1;
	int status = m->status[nr] ?: m->integer_status[node->count];

	if (m->laying && !status && is_count(node) && pick(8))
		store(m->addr[nr], node->max, pick(12));

	for (size = 0; !status && size < len; size++) {
		if (!readable(m->addr[nr] + size))
			status = PERF_USER_DATA_FAULT;
		if (status)
			break;

		/* Is this the last byte of a NUL? */
		if ((node->action == PERF_USER_DATA_COPY_STRING || node->step) &&
		    !((size + 1) % width) &&
		    !memcmp((char *)m->addr[nr] + size + 1 - width, "\0\0\0", width)) {
			size -= width - 1;
			break;
		}
	}

	m->integer[nr] = 0;
	m->integer_status[nr] = status;
	if (!status && is_count(node))
		memcpy(&m->integer[nr], (void *)m->addr[nr], size);
	if (node->action != PERF_USER_DATA_KEY)
		model_item(m, nr, status, size);
}

static int model_status(const struct tree_model *m, unsigned int nr)
{
	return m->tree->node[nr - 1].action ? m->integer_status[nr] : m->status[nr];
}

/* Returns whether the comparison @nr is true, or else its status negated. */
static int model_comparison(struct tree_model *m, unsigned int nr)
{
	const struct perf_user_data_node *node = &m->tree->node[nr - 1];
	__u32 word;

	if (m->status[nr])
		return m->status[nr] == PERF_USER_DATA_NULL ? false : -m->status[nr];
	if (!readable(m->addr[nr]) || !readable(m->addr[nr] + sizeof(word) - 1))
		return -PERF_USER_DATA_FAULT;

	memcpy(&word, (void *)m->addr[nr], sizeof(word));
	word &= node->mask;

	switch (node->action) {
	case PERF_USER_DATA_IF_EQUAL:
		return word == node->value;
	case PERF_USER_DATA_IF_NOT_EQUAL:
		return word != node->value;
	case PERF_USER_DATA_IF_BELOW:
		return word < node->value;
	default:
		return word >= node->value;
	}
}

static bool model_block(struct tree_model *m, unsigned int outer);

static int model_repeat(struct tree_model *m, unsigned int nr)
{
	const struct perf_user_data_node *node = &m->tree->node[nr - 1];
	bool vector = node->action == PERF_USER_DATA_REPEAT_VECTOR;
	bool list = node->action == PERF_USER_DATA_REPEAT_LIST;
	unsigned long count = node->count ? m->integer[node->count] : node->max;
	size_t start = m->size;

	if (m->status[nr] || m->integer_status[node->count])
		return m->status[nr] ?: m->integer_status[node->count];

	for (unsigned long round = 0; round < node->max && (list || round < count); round++) {
		int status = PERF_USER_DATA_OK;

		if (node->budget && m->size - start >= node->budget)
			return PERF_USER_DATA_CUT;

		m->steps++;
		if (!model_block(m, nr))
			return PERF_USER_DATA_OK;

		m->addr[nr] = untag(m->addr[nr] + node->step);
		if (list)
			status = model_step(m, node, m->addr[nr], &m->addr[nr]);
		if (status)
			return status == PERF_USER_DATA_NULL ? PERF_USER_DATA_OK : status;
	}

	return list || vector || count > node->max ? PERF_USER_DATA_CUT : PERF_USER_DATA_OK;
}

/* Returns false if node @nr has ended the innermost repeat. */
static bool model_node(struct tree_model *m, unsigned int nr)
{
	const struct perf_user_data_node *node = &m->tree->node[nr - 1];

	m->steps++;
	m->by_action[node->action] += !m->laying;
	if (node->action == PERF_USER_DATA_BREAK)
		return false;
	if (node->action == PERF_USER_DATA_ELSE)
		return m->outcome[node->parent] || model_block(m, nr);

	model_locate(m, nr);
	if (is_comparison(node)) {
		m->outcome[nr] = model_comparison(m, nr);
		if (m->outcome[nr] < 0)
			model_item(m, nr, -m->outcome[nr], 0);
		return m->outcome[nr] <= 0 || model_block(m, nr);
	}

	if (is_repeat(node)) {
		model_item(m, nr, model_repeat(m, nr), 0);
	} else if (node->action == PERF_USER_DATA_REPLACE) {
		m->addr[node->target] = m->addr[nr];
		m->status[node->target] = m->status[nr];
	} else if (node->action != PERF_USER_DATA_PASS) {
		model_copy(m, nr);
	}
	return true;
}

/* Run the block or the subtree of node @outer once. Returns as model_node() does. */
static bool model_block(struct tree_model *m, unsigned int outer)
{
	bool vector = outer && m->tree->node[outer - 1].action == PERF_USER_DATA_REPEAT_VECTOR;
	size_t start = m->size;

	for (unsigned int nr = outer + 1; nr <= m->tree->nr && m->shape.outer[nr] >= outer; nr++) {
		if (m->shape.outer[nr] == outer && !model_node(m, nr))
			return false;

		if (vector && nr == outer + 1 && model_status(m, nr)) {
			m->size = start;
			return false;
		}
	}
	return true;
}

static void model_tree(struct tree_model *m, bool laying)
{
	m->laying = laying;
	m->size = 0;
	m->steps = 0;
	model_block(m, 0);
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
		random_tree(&tree, PERF_USER_DATA_COPY_TABLE);
		damage_tree(&tree);
		refused += !!tree_errno(&tree);
		ASSERT_EQ(-tree_errno(&tree), bind_pid(set, 0, id, &tree));

		m.tree = &tree;
		m.plant = &plant;

		/* The model knows neither the keys nor when a repeat is cut for lack of time. */
		do {
			do {
				random_tree(&tree, PERF_USER_DATA_KEY);
			} while (tree_errno(&tree));
			aim_roots(&tree, &plant);
			find_shape(&tree, &m.shape);
			model_tree(&m, true);
			model_tree(&m, false);
		} while (m.steps > PERF_USER_DATA_MAX_STEPS / 2);
		ASSERT_EQ(0, bind_pid(set, 0, id, &tree));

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
	TH_LOG("nodes: %lu ELSE, %lu BREAK, %lu REPLACE", m.by_action[PERF_USER_DATA_ELSE],
	       m.by_action[PERF_USER_DATA_BREAK], m.by_action[PERF_USER_DATA_REPLACE]);
}

TEST_HARNESS_MAIN
