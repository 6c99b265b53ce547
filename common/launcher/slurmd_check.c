#include "slurmd_check.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "common/slurm/cluster.h"
#include "common/slurm/slurmd.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/worker.h"

#define THREADS_MAX 32
#define FIRST_ROUND_MS 2000

struct check {
	const struct list *nodes;
	const struct steps *steps;
	bool is_second_round;
	atomic_size_t next;
	bool *unanswered; /* for each node; shared with the worker, which may be killed */
};

/*
 * The step to ask that node about, or NULL. The first round names a step that runs there, since
 * slurmd logs an error for any other. But slurmd then waits for that step's slurmstepd, which may
 * be all that hangs; so the second round asks the silent nodes about a step that does not exist.
 */
static const struct running_step *step_for(const struct check *check, size_t node)
{
	static const struct running_step of_no_job = { 0 };
	const struct steps *steps = check->steps;

	if (check->is_second_round)
		return check->unanswered[node] ? &of_no_job : NULL;
	for (size_t i = 0; i < steps->count; i++)
		if (!steps->items[i].is_ours &&
		    cluster_lists_node(steps->items[i].nodes, check->nodes->items[node]))
			return &steps->items[i];
	return NULL;
}

static void *ask_some(void *context)
{
	struct check *check = context;

	for (size_t i; (i = check->next++) < check->nodes->count;) {
		const char *node = check->nodes->items[i];
		const struct running_step *step = step_for(check, i);

		if (!step)
			continue;
		check->unanswered[i] = true;
		if (slurmd_answers(step, node))
			check->unanswered[i] = false;
	}
	return NULL;
}

static void ask_all(void *context)
{
	const struct check *check = context;
	pthread_t threads[THREADS_MAX];
	size_t count = 0;

	while (count < THREADS_MAX && count + 1 < check->nodes->count &&
	       pthread_create(&threads[count], NULL, ask_some, context) == 0)
		count++;
	ask_some(context);
	while (count > 0)
		pthread_join(threads[--count], NULL);
}

/* srun gets a node's address from the controller, so it may reach one that we could not. */
static bool was_dialled_rightly(const char *node)
{
	AUTO_NODES struct nodes known = { 0 };

	cluster_load_nodes(&known, node);

	const char *address = cluster_node_address(&known, node);

	return *address && slurmd_is_dialled_at(node, address);
}

void slurmd_check(struct list *nodes, struct list *silent, uint32_t job, int64_t deadline)
{
	const size_t size = nodes->count * sizeof(bool);
	AUTO_STEPS struct steps steps = { 0 };
	struct check check = { .nodes = nodes, .steps = &steps };
	struct list answering = { 0 };

	if (size == 0 || cluster_load_steps(&steps, job, &(struct error){ 0 }) < 0)
		return;
	check.unanswered = memory_share(size);
	worker_run(ask_all, &check, sizeof(check), clock_now() + FIRST_ROUND_MS);
	check.next = 0;
	check.is_second_round = true;
	if (memchr(check.unanswered, true, size))
		worker_run(ask_all, &check, sizeof(check), deadline);
	for (size_t i = 0; i < nodes->count; i++) {
		const bool is_silent = check.unanswered[i] && was_dialled_rightly(nodes->items[i]);

		list_add(is_silent ? silent : &answering, "%s", nodes->items[i]);
	}
	munmap(check.unanswered, size);
	list_free(nodes);
	*nodes = answering;
}
