// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: how much kernel memory a user's bindings may pin.
 *
 * One file descriptor keeps a whole set of bindings alive, so RLIMIT_NOFILE hardly
 * limits that memory. And not every user is in a memory cgroup that has a limit.
 */

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/rcupdate.h>
#include <linux/sched/user.h>
#include <linux/sizes.h>
#include <linux/user_namespace.h>

#include "user_data_quota.h"

/*
 * A fork cannot be told that its copy was refused, so copies get some more room.
 * With what the allocators add, a user stays below 32 MiB.
 */
#define REQUESTS_LIMIT	(24 * SZ_1M)
#define COPIES_LIMIT	(28 * SZ_1M)

/* The ids in a user's own namespaces are not further users. */
static kuid_t paying_uid(const struct cred *cred)
{
	kuid_t uid = cred->uid;

	for (struct user_namespace *ns = cred->user_ns; ns; ns = ns->parent) {
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			uid = ns->owner;
	}

	return uid;
}

static bool try_charge(struct user_struct *user, size_t size, long limit)
{
	if (atomic_long_add_return(size, &user->perf_bindings_size) <= limit)
		return true;

	atomic_long_sub(size, &user->perf_bindings_size);
	return false;
}

/**
 * perf_user_data_charge - have the caller pay for some memory, unless it is privileged
 * @charge: is zero, and stays so on failure
 * @size: in bytes
 *
 * Context: may sleep.
 *
 * Return: 0, -EDQUOT or -ENOMEM.
 */
int perf_user_data_charge(struct perf_user_data_charge *charge, size_t size)
{
	struct user_struct *user;

	if (ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
	    ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN))
		return 0;

	user = alloc_uid(paying_uid(current_cred()));
	if (!user)
		return -ENOMEM;

	if (!try_charge(user, size, REQUESTS_LIMIT)) {
		/* What has been replaced counts until it is really freed. */
		rcu_barrier();
		if (!try_charge(user, size, REQUESTS_LIMIT)) {
			free_uid(user);
			return -EDQUOT;
		}
	}

	*charge = (struct perf_user_data_charge){ user, size };
	return 0;
}

void perf_user_data_uncharge(struct perf_user_data_charge *charge)
{
	perf_user_data_uncharge_copy(charge, charge->size);
	free_uid(charge->user);
}

/* Have whoever has paid @of pay for @size bytes more. This does not sleep. */
bool perf_user_data_charge_copy(const struct perf_user_data_charge *of, size_t size)
{
	return !of->user || try_charge(of->user, size, COPIES_LIMIT);
}

void perf_user_data_uncharge_copy(const struct perf_user_data_charge *of, size_t size)
{
	if (of->user)
		atomic_long_sub(size, &of->user->perf_bindings_size);
}
