// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Searching a large executable for symbols, DWARF or the types of Go can take a second, and other
 * processes should not wait for that. So another thread makes a plan for the file, and throws the
 * plan away. What remains are the file's memos, with which the real plan takes no time.
 */
#include "bind/examiner.h"
#include "bind/task.h"

#define LARGE_FILE	(2 * 1024 * 1024)

static void *run(void *arg)
{
	struct examiner *examiner = arg;
	const struct requests *requests = examiner->requests;
	struct plan plan = { .layout = layout__new(requests->schema, 0, "") };

	for (unsigned int i = 0; plan.layout && i < requests->nr; i++) {
		if (examiner->mask >> i & 1)
			request__plan(&requests->all[i], requests->schema, &plan,
				      &examiner->program);
	}

	layout__delete(plan.layout);
	__atomic_store_n(&examiner->done, true, __ATOMIC_RELEASE);
	rings__wake(examiner->rings);
	return NULL;
}

static bool start(struct examiner *examiner, const struct module *module)
{
	examiner->files.demangle = module->files->demangle;
	examiner->files.debug_dir = module->files->debug_dir;
	program__init(&examiner->program, &examiner->files);

	if (!elf_files__init(&examiner->files) &&
	    !program__open_file(&examiner->program, module->path, module->source) &&
	    inode_id__equal(&examiner->program.modules[0]->file->key, &module->file->key) &&
	    !thread__start(&examiner->thread, run, examiner))
		return true;

	examiner__exit(examiner);
	return false;
}

bool examiners__take(struct examiner all[MAX_EXAMINERS], const struct module *module,
		     const struct requests *requests, u64 mask, struct rings *rings)
{
	const struct elf_file *file = module->file;
	struct examiner *spare = NULL;

	if (!mask || file->owner || file->is_searched || module->inode.size < LARGE_FILE)
		return false;

	for (struct examiner *examiner = all; examiner < all + MAX_EXAMINERS; examiner++) {
		if (!examiner->requests)
			spare = examiner;
		else if (inode_id__equal(&examiner->program.modules[0]->file->key, &file->key))
			return true;
	}

	if (spare)
		*spare = (struct examiner) { .requests = requests, .mask = mask, .rings = rings };
	return !spare || start(spare, module);
}

const struct module *examiner__finish(struct examiner *examiner, struct elf_files *files)
{
	struct module *module = examiner->program.modules[0];

	pthread_join(examiner->thread, NULL);
	module->file->is_searched = true;
	elf_files__adopt(files, &examiner->files, module->file);
	return module;
}

void examiner__exit(struct examiner *examiner)
{
	program__exit(&examiner->program);
	elf_files__exit(&examiner->files);
	*examiner = (struct examiner) { };
}
