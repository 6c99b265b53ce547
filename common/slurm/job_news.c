#include "job_news.h"

#include "cluster.h"
#include "common/util/worker.h"

struct question {
	uint32_t job;
	uint32_t step, other_step;
	struct job_news news;
};

static bool has_own_limit(uint32_t step)
{
	return step != STEP_NONE && !step_is_named(step);
}

/* Returns false if the step does not run. */
static bool take_limit(struct job_news *news, const struct steps *steps, uint32_t wanted)
{
	const struct running_step *step = step_find(steps, wanted);

	if (step && step->seconds_left >= 0 &&
	    (news->seconds_left < 0 || step->seconds_left < news->seconds_left)) {
		news->seconds_left = step->seconds_left;
		news->limited_step = wanted;
	}
	return step || !has_own_limit(wanted);
}

static void ask_of_steps(struct question *question)
{
	AUTO_STEPS struct steps steps = { 0 };
	struct job_news *news = &question->news;
	struct error unused;

	news->is_known = cluster_load_steps(&steps, question->job, &unused) == 0 &&
			 take_limit(news, &steps, question->step) &&
			 take_limit(news, &steps, question->other_step);
	if (!news->is_known && cluster_step_has_timed_out(question->job, question->step))
		error_set(&news->ending, JOB_TIMED_OUT);
}

static void ask(void *data)
{
	struct question *question = data;
	AUTO_JOBS struct jobs jobs = { 0 };
	struct cluster cluster;
	struct error unused;

	cluster_open(&cluster);
	if (cluster_require_job(&jobs, question->job, &unused) < 0)
		return;
	question->news = (struct job_news){ true, jobs.items->seconds_left, STEP_NONE,
					    cluster_job_ending(jobs.items) };
	if (!*question->news.ending.text &&
	    (has_own_limit(question->step) || has_own_limit(question->other_step)))
		ask_of_steps(question);
}

struct job_news job_news_ask_of_steps(uint32_t job, uint32_t step, uint32_t other_step,
				      int64_t deadline)
{
	struct question question = {
		job, step, other_step, { .seconds_left = -1, .limited_step = STEP_NONE }
	};

	worker_run(ask, &question, sizeof(question), deadline);
	return question.news;
}

struct job_news job_news_ask(uint32_t job, int64_t deadline)
{
	return job_news_ask_of_steps(job, STEP_NONE, STEP_NONE, deadline);
}
