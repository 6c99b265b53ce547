/* One attempt to find the server of a job. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/slurm/cluster.h"
#include "common/slurm/comment_tag.h"
#include "common/slurm/job.h"
#include "common/util/error.h"
#include "destination.h"
#include "helper/base/status.h"
#include "specifier.h"

enum finding {
	FOUND_SERVER,
	FOUND_NO_CHOICE,  /* no job fits, or several do */
	FOUND_NO_ANSWER,  /* from the controller */
	FOUND_NO_PLACE,	  /* the job has no such node or step */
	FOUND_NOT_SERVED, /* the site leaves its partition out */
	FOUND_ENDED,
	FOUND_WAITING,	     /* it is queued or suspended, or its nodes are powering up */
	FOUND_STARTING,	     /* its prolog runs, or its container is being made */
	FOUND_NO_PLACE_YET,  /* it runs, and the place may come; only wait.h finds this */
	FOUND_NO_SERVER_YET, /* it or one of its steps is new, so a server may be on its way */
	FOUND_NO_SERVER,
};

struct outcome {
	enum finding finding;
	enum status status;
	struct error message;	/* unless the status is STATUS_OK */
	struct job_label label; /* once a job is chosen */
	uint32_t oldest;	/* of the submissions whose live jobs bear the name; 0 if none */
	int64_t since_end;	/* seconds, if the job has ended */
	struct places places;	/* of the options and the name together, if it runs */
	struct destination destination; /* likewise */
	bool is_held_rank;		/* `server` holds the failed rank, so no other will do */
	bool tag_is_due; /* the job has no tag, but is so new that one may come in a moment */
	bool is_batch, has_several_nodes;
	bool is_unscheduled;	   /* it is queued, and the scheduler has yet to look at it */
	bool step_may_come;	   /* the job has yet to start the step that was asked for */
	struct comment_tag server; /* if the status is STATUS_OK */
};

void lookup_once(struct outcome *outcome, const struct specifier *specifier);

/* The same, but a controller that is silent, or has not answered by `deadline`, is a finding. */
void lookup_until(struct outcome *outcome, const struct specifier *specifier, int64_t deadline);

/* Looks at a running job again, with that node among its places. */
void lookup_on_node(struct outcome *outcome, const char *node);

bool lookup_lacks_server(enum finding finding);

/* True if the job runs, with or without a server. */
bool lookup_runs(enum finding finding);

/* Finds the tag of a running job. If the tag's step is a numbered one, it may have ended. */
bool lookup_tag(struct comment_tag *server, const struct job *job);
