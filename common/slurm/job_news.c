#include "common/slurm/job_news.h"

#include "common/slurm/cluster.h"
#include "common/util/worker.h"

struct question {
	uint32_t job;
	bool is_open;
	struct job_news news;
};

static void ask(void *data)
{
	struct question *question = data;
	AUTO_JOBS struct jobs jobs = { 0 };
	struct cluster cluster;
	struct error unused;

	if (!question->is_open)
		cluster_open(&cluster);
	if (cluster_load_job(&jobs, question->job, &unused) == 0 && jobs.count > 0)
		question->news =
			(struct job_news){ true, jobs.items->seconds_left, job_ending(jobs.items) };
}

struct job_news job_news_ask(uint32_t job, bool is_open, int64_t deadline)
{
	struct question question = { job, is_open, { .seconds_left = -1 } };

	worker_run(ask, &question, sizeof(question), deadline);
	return question.news;
}
