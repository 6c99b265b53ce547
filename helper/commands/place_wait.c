#include "place_wait.h"

#include "common/slurm/guard.h"
#include "common/slurm/intent.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "helper/connect/fan_out.h"
#include "helper/connect/rank.h"
#include "helper/connect/route.h"
#include "helper/find/rank_step.h"
#include "helper/find/salloc.h"

/* A survey asks the nodes for their ranks. Each spends a step of the job's, so the pauses double. */
#define LONGEST_SURVEY_PAUSE_MS 64000
#define FAILED_SURVEYS_MAX 3
#define PARTIAL_SURVEYS_MAX 7 /* after these, the tasks that are missing must have ended */

struct search {
	const struct place_request *request;
	struct outcome *found;
	bool is_patient;
	bool has_intent;
	struct intent intent;
	struct error obstacle; /* why the place is not there yet */
	struct surveys {
		uint32_t step;
		unsigned count;
		int64_t pause, next;
		struct error result;
	} surveys;
};

/* A question that fails counts as ANSWER_REFUSED: the connection that follows will say why. */
static enum answer_code ask_server(struct search *search, struct purpose session)
{
	const struct outcome *found = search->found;
	struct route route = { .found = found, .purpose = session };
	AUTO_LIST struct list lines = { 0 };

	route.purpose.question = QUESTION_READY;

	AUTO_CLOSE int fd = search->request->job->may_attach ?
				    route_open(&route, &(struct error){ 0 }) :
				    route_open_published(&route);

	if (fd < 0 || route_read_answer(&lines, fd) < 0 || lines.count == 0)
		return ANSWER_REFUSED;

	const char *line = lines.items[0];

	if (*line != ANSWER_NOT_YET)
		return *line == ANSWER_READY ? ANSWER_READY : ANSWER_REFUSED;
	search->obstacle = error_from_line(line + 1);
	if (!line[1]) {
		error_set(&search->obstacle, "job %s has yet to start its container or step",
			  found->label.text);
		error_add_remedy(&search->obstacle, "try again once it has, or add --wait");
	}
	return ANSWER_NOT_YET;
}

/* The functions below return false, and set `obstacle`, while the place may yet come. */

/* A job with no step has its script as its one rank, unless a session there would be refused. */
static bool script_is_the_rank(struct search *search)
{
	struct outcome *found = search->found;
	const struct intent *intent = &search->intent;
	const struct purpose plain = { .needs_container = found->places.container };

	if (!search->has_intent &&
	    intent_load(&search->intent, found->destination.job, NULL, &search->obstacle) < 0) {
		guard_explain(&search->obstacle);
		return false;
	}
	search->has_intent = true;

	const bool uses_container = plain.needs_container || intent->place == SAID_CONTAINER ||
				    (intent->place == SAID_NOTHING &&
				     (intent->had_container || *intent->script.container.text));
	/* A published server may know more, and costs no step to ask. */
	const enum answer_code answer = uses_container || found->finding == FOUND_SERVER ?
						ask_server(search, plain) :
						ANSWER_READY;

	if (answer == ANSWER_NOT_YET)
		return false;
	if (!search->is_patient ||
	    (found->is_batch && (uses_container || !intent->script.runs_srun)))
		return true;
	error_set(&search->obstacle, "job %s runs no step yet, so it has no ranks",
		  found->label.text);
	error_add_remedy(&search->obstacle, "try again");
	return false;
}

static bool is_survey_due(struct search *search, uint32_t step)
{
	struct surveys *surveys = &search->surveys;

	if (surveys->step != step)
		*surveys = (struct surveys){ .step = step };
	if (clock_now() >= surveys->next)
		return true;
	search->obstacle = surveys->result;
	return false;
}

/* Sets the time of the next survey, and returns how many there have been. */
static unsigned count_survey(struct search *search)
{
	struct surveys *surveys = &search->surveys;

	surveys->pause = surveys->count ? clock_back_off(surveys->pause, LONGEST_SURVEY_PAUSE_MS) :
					  BRIEF_PAUSE_MS;
	surveys->next = clock_now() + surveys->pause;
	surveys->result = search->obstacle;
	return ++surveys->count;
}

static bool has_rank(struct search *search, uint32_t step)
{
	struct outcome *found = search->found;

	if (!is_survey_due(search, step))
		return false;
	rank_locate(found);
	if (!search->request->waits_for_absent || lookup_runs(found->finding) ||
	    found->status == STATUS_AMBIGUOUS)
		return true;
	search->obstacle = found->message;
	return count_survey(search) >= FAILED_SURVEYS_MAX && found->status == STATUS_FAILED;
}

static bool has_all_ranks(struct search *search, const struct rank_step_summary *step)
{
	struct outcome *found = search->found;
	AUTO_FAN_OUT struct fan_out survey = { .found = found, .action = FAN_OUT_RANKS };
	const uint32_t expected = *found->places.node ? 1 : step->tasks;

	if (!is_survey_due(search, step->id))
		return false;

	const enum status status = fan_out_run(&survey, &search->obstacle);

	if (status == STATUS_OK && survey.census.count >= expected &&
	    survey.census.missing_count == 0)
		return true;
	error_set(&search->obstacle, "not all the ranks of step %s of job %s have started",
		  step_text(step->id).text, found->label.text);
	return count_survey(search) >=
	       (status == STATUS_OK ? PARTIAL_SURVEYS_MAX : FAILED_SURVEYS_MAX);
}

static bool has_ranks(struct search *search)
{
	struct outcome *found = search->found;
	const struct places *places = &found->places;
	struct rank_step_summary step;

	if (rank_step_summarize(&step, found, &search->obstacle) < 0)
		return false;

	const struct purpose beside = { .kind = PURPOSE_STEP,
					.step = step.id,
					.needs_container = places->container };
	const bool on_all_ranks = search->request->on_all_ranks;

	if (step.count == 0 && !places->host && !script_is_the_rank(search))
		return false;
	/* An image may take minutes to import, and asking the server meanwhile spends no steps. */
	if (step.count == 1 && step.is_on_destination &&
	    (search->is_patient || (on_all_ranks && places->container)) &&
	    ask_server(search, beside) == ANSWER_NOT_YET)
		return false;
	if (!on_all_ranks)
		return has_rank(search, step.id);
	return !search->request->waits_for_absent || step.count != 1 ||
	       has_all_ranks(search, &step);
}

static void follow_salloc(struct places *places, uint32_t job)
{
	const enum place_option place = salloc_place(job);

	places->host = place == SAID_HOST;
	places->container = place == SAID_CONTAINER;
}

/* If the job's only step does not run on the server's node, look for the container where it runs. */
static void follow_step(struct search *search)
{
	struct outcome *found = search->found;
	struct rank_step_summary step;
	struct error unused;

	if (rank_step_summarize(&step, found, &unused) == 0 && step.count == 1 &&
	    !step.is_on_destination &&
	    ask_server(search, places_purpose(&found->places)) == ANSWER_NOT_YET)
		lookup_on_node(found, step.first_node);
}

static bool has_place(struct search *search)
{
	const struct place_request *request = search->request;
	struct outcome *found = search->found;
	struct places *places = &found->places;

	if (found->step_may_come && request->waits_for_absent) {
		error_set(&search->obstacle, "step %u of job %s has not started", places->step,
			  found->label.text);
		return false;
	}
	if (!lookup_runs(found->finding))
		return true;
	/* The caller refuses a place that it cannot reach. */
	if (request->on_all_ranks ? !places_suit_all_ranks(places) :
				    !request->job->may_attach && !places_are_plain(places))
		return true;
	if (request->on_all_ranks || places->rank != RANK_NONE)
		return has_ranks(search);
	if (request->job->may_attach && found->finding != FOUND_SERVER && !found->is_batch &&
	    !cluster_elsewhere() && places_are_plain(places))
		follow_salloc(places, found->destination.job);
	if (request->job->may_attach && found->has_several_nodes && !*places->node &&
	    places_purpose(places).kind == PURPOSE_SSH)
		follow_step(search);
	return !search->is_patient || places->host || !lookup_runs(found->finding) ||
	       ask_server(search, places_purpose(places)) != ANSWER_NOT_YET;
}

static bool has_place_or_says_why(void *context)
{
	struct search *search = context;

	if (has_place(search))
		return true;
	search->found->message = search->obstacle;
	return false;
}

void place_wait(struct outcome *outcome, const struct place_request *request, struct waiter *waiter)
{
	struct search search = { .request = request,
				 .found = outcome,
				 .is_patient = waiter->is_patient };

	wait_for_job(outcome, request->job, waiter, has_place_or_says_why, &search);
}
