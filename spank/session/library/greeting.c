#include "greeting.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/slurm/step.h"
#include "common/util/duration.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/time_left.h"
#include "entry.h"

static void tell_what_ends(const struct target_facts *place)
{
	AUTO_FREE char *end = !step_is_named(place->step) ? memory_format("step %u", place->step) :
			      place->ends_with_it ? memory_format("its first program, in step %s",
								  step_text(place->step).text) :
						    memory_format("the job");

	if (place->home_is_unmounted)
		text_print(
			STDERR_FILENO,
			"devssh: this container ends with %s, and so do tmux and the files in your home, %s, which is not mounted",
			end, entry_home());
	else
		text_print(STDERR_FILENO, "devssh: this container ends with %s, and so does tmux",
			   end);
}

static void greet(void)
{
	const struct target_facts *place = &entry.target.facts;
	const struct session_facts *facts = &entry.session;

	text_print(STDERR_FILENO, "devssh: %s", place->place);
	if (place->in_container)
		tell_what_ends(place);
	if (*facts->program)
		text_print(STDERR_FILENO, "devssh: this shell has the environment of %.15s%s",
			   facts->program, facts->program_has_ended ? ", as it was last seen" : "");
	else
		text_print(STDERR_FILENO,
			   "devssh: this shell has the environment with which the step began");
	if (facts->seconds_left >= 0)
		text_print(STDERR_FILENO, "devssh: %s left until the %s's time limit",
			   time_left_text(facts->seconds_left).text,
			   facts->limit_is_of_step ? "step" : "job");
	if (place->idle_seconds)
		text_print(
			STDERR_FILENO,
			"devssh: the job ends after %s with nobody connected and no work (--devssh-idle)",
			duration_text(place->idle_seconds).text);
	if (*facts->no_own_step.text)
		text_print(STDERR_FILENO, "devssh: %s", facts->no_own_step.text);
}

/* Where the far end of scp or rsync is told to write; NULL for any other command. */
static const char *destination_of(const char *command)
{
	const char *scp = text_after(command, "scp ") ? strstr(command, " -t ") : NULL;
	const char *rsync = strstr(command, "rsync --server ");
	const char *paths = rsync ? strstr(rsync, " . ") : NULL;

	if (scp)
		return scp + strlen(text_after(scp, " -t -- ") ? " -t -- " : " -t ");
	if (!rsync || strstr(rsync, " --sender "))
		return NULL;
	/* With -s, rsync sends its paths later, and the home is the likeliest. */
	return paths ? paths + strlen(" . ") : "";
}

/*
 * Whether a directory that is mounted beneath the home holds `path`. The container may have no
 * /proc to ask. But rename() fails for a ".", and with EXDEV if the two are on different mounts.
 */
static bool is_on_other_mount(char *path, const char *home)
{
	AUTO_FREE char *home_itself = memory_format("%s/.", home);

	for (char *end = strchr(path, '\0'); end > path; end = strrchr(path, '/')) {
		*end = '\0';

		AUTO_FREE char *itself = memory_format("%s/.", path);

		if (access(itself, F_OK) == 0)
			return rename(itself, home_itself) < 0 && errno == EXDEV;
	}
	return false;
}

static bool is_in_home(const char *destination, const char *home)
{
	const char *given = destination + strspn(destination, "\"'");
	AUTO_FREE char *path = *given == '/' ?
				       memory_format("%s", given) :
				       memory_format("%s/%s", home, given + (*given == '~'));
	const char *beneath = text_after(path, home);

	return beneath && strchr("/\"'", *beneath) && !is_on_other_mount(path, home);
}

void greeting_print(const char *command)
{
	const char *destination = command ? destination_of(command) : NULL;

	if (!command && isatty(STDIN_FILENO))
		greet();
	else if (destination && entry.target.facts.home_is_unmounted &&
		 is_in_home(destination, entry_home()))
		text_print(
			STDERR_FILENO,
			"devssh: your home, %s, is not mounted in this container, so this copy is lost when the container ends; mount it (with Pyxis, --container-mount-home), or copy to JOB.host",
			entry_home());
}
