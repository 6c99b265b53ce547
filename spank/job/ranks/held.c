#include "held.h"

#include <stdlib.h>

#include "common/slurm/step.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "program_search.h"
#include "rank_choice.h"
#include "spank/job/process/files.h"
#include "spank/job/process/server_question.h"

/* The notes are a list. For each rank it has these, then its environment, then an empty item. */
enum { NOTE_RANK, NOTE_WORLD, NOTE_BY, NOTE_PROGRAM, NOTE_DIRECTORY, NOTE_ENVIRONMENT };

/* Returns false if the rank is a script between commands, or has just ended. */
static bool add_note(struct list *notes, const struct process *rank, struct rank_number number)
{
	AUTO_FREE char *directory = files_working_directory(rank->pid);
	AUTO_SEEN struct seen_process seen =
		program_search(rank->pid, rank->start, SEARCH_ANYWHERE);

	list_add(notes, "%u", number.rank);
	list_add(notes, "%u", number.world);
	list_add(notes, "%u", number.by);
	list_add(notes, "%s", seen.process.name);
	list_add(notes, "%s", directory ? directory : "");
	list_add_all(notes, seen.environment.items);
	list_add(notes, "%s", "");
	return wrapper_is_program(&seen);
}

/* A launcher ends its other ranks when one fails, so fewer replace more only after a restart. */
static bool replaces(struct held_notes now, struct held_notes last)
{
	if (now.by != last.by)
		return now.by > last.by;
	return now.count >= last.count || now.newest > last.newest;
}

bool held_note(const struct job_context *job, struct held_notes *last)
{
	AUTO_PROCESSES struct processes all = processes_below(job->task.pid);
	AUTO_RANK_CHOICE struct rank_choice choice = { 0 };
	AUTO_LIST struct list notes = { 0 };
	struct held_notes now = { 0 };
	struct process task;
	bool runs = false;

	if (!process_describe(&task, job->task.pid))
		return false;
	*ARRAY_ADD(all.items, all.count) = task;
	qsort(all.items, all.count, sizeof(*all.items), process_by_age);
	for (size_t i = 0; i < all.count; i++) {
		struct rank_facts facts = launchers_read(all.items[i].pid);

		/* The task may have cleared its environment. */
		if (all.items[i].pid == task.pid)
			facts.numbers[BY_SRUN].rank = job->task.number;
		rank_choice_add(&choice, &all.items[i], facts);
	}
	rank_choice_make(&choice);
	for (size_t i = 0; i < choice.count; i++) {
		const struct rank_number number = choice.items[i].chosen;

		if (number.rank == RANK_NONE)
			continue;
		runs |= add_note(&notes, &all.items[i], number);
		now = (struct held_notes){ number.by, now.count + 1, all.items[i].start };
	}
	if ((runs || now.by != BY_SRUN) && replaces(now, *last)) {
		list_rewrite(&notes, job->last_ranks);
		*last = now;
	}
	return true;
}

void held_send(int asker, const struct job_context *job)
{
	if (target_send(asker, &job->task.target) == 0)
		local_send(asker, NULL, 0, &job->last_ranks, 1);
}

static uint32_t noted_number(const char *text)
{
	uint32_t number;

	return text_to_number(text, &number) ? number : RANK_NONE;
}

static void read_notes(struct held_task *task, int file)
{
	AUTO_LIST struct list notes = { 0 };

	list_read(&notes, file);
	for (size_t i = 0; i + NOTE_ENVIRONMENT < notes.count; i++) {
		struct held_rank *rank = ARRAY_ADD(task->ranks, task->count);
		char *const *note = notes.items + i;

		*rank = (struct held_rank){ .number = { noted_number(note[NOTE_RANK]), RANK_NONE,
							noted_number(note[NOTE_WORLD]),
							noted_number(note[NOTE_BY]) } };
		text_copy(rank->program, sizeof(rank->program), note[NOTE_PROGRAM]);
		text_copy(rank->directory, sizeof(rank->directory), note[NOTE_DIRECTORY]);
		for (i += NOTE_ENVIRONMENT; i < notes.count && *notes.items[i]; i++)
			list_add(&rank->environment, "%s", notes.items[i]);
	}
}

struct held_task held_ask(const struct job_process *server)
{
	const int64_t deadline = clock_now() + LOCAL_PEER_MS;
	struct server_answer answer;
	AUTO_CLOSE int fd = server_question_ask(&answer, server->process.pid);
	AUTO_CLOSE int notes = -1;
	struct held_task task = { .port = answer.port };
	const struct rank_number own = { server->holds, RANK_NONE, RANK_NONE, BY_SRUN };

	target_init(&task.target);
	if (!answer.is_holding || !answer.port)
		return task;
	if (local_await(fd, &task.target.facts, sizeof(task.target.facts), task.target.fds,
			TARGET_FD_COUNT, deadline) < 0 ||
	    local_await(fd, NULL, 0, &notes, 1, deadline) < 0)
		error_set(
			&task.target.facts.refusal,
			"its task is held by a server that does not share it; connect to this rank by its name");
	read_notes(&task, notes);
	/* It failed before its program was seen. */
	if (task.count == 0) {
		*ARRAY_ADD(task.ranks, task.count) = (struct held_rank){ .number = own };
		text_copy(task.ranks->program, sizeof(task.ranks->program),
			  task.target.facts.program);
	}
	return task;
}

uint32_t held_first_rank(const struct job_context *job)
{
	AUTO_LIST struct list notes = { 0 };

	list_read(&notes, job->last_ranks);
	return notes.count > 0 ? noted_number(notes.items[NOTE_RANK]) : job->task.number;
}

void held_free(struct held_task *task)
{
	for (size_t i = 0; i < task->count; i++)
		list_free(&task->ranks[i].environment);
	free(task->ranks);
	target_close(&task->target);
}
