#include "check_site.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/auth/credential.h"
#include "common/auth/host_key.h"
#include "common/auth/key_file.h"
#include "common/auth/key_text.h"
#include "common/auth/owner.h"
#include "common/site/plugstack.h"
#include "common/site/site.h"
#include "common/slurm/settings.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/worker.h"
#include "helper/find/lookup.h"

/* What the settings demand of a user. */
struct rules {
	bool keyless, require_munge;
	bool other_keys; /* the site's sshd_config may name another source of keys */
};

static void check_placement(struct check *check, const struct plugstack *stack)
{
	if (stack->plugin[0] == '/' && access(stack->plugin, R_OK) < 0)
		check_say(
			check, VERDICT_FAIL,
			"the plugin %s cannot be read (%s); ask the admin to install it, or to mend its path in %s",
			stack->plugin, strerror(errno), stack->file);
	else
		check_say(check, VERDICT_OK, "the plugin is listed in %s", stack->file);
	if (stack->count > 1)
		check_say(check, VERDICT_FAIL,
			  "the plugin is listed %zu times; ask the admin to keep one line",
			  stack->count);
	if (stack->container)
		check_say(
			check, VERDICT_WARN,
			"the plugin comes after %s, so a job that starts in a container has no server of its own, and only --connect gets in; ask the admin to list it first",
			stack->container);
	else
		check_say(check, VERDICT_OK, "no container plugin comes before it");
}

static struct rules check_plugin(struct check *check)
{
	AUTO_FREE char *path = cluster_plugstack();
	AUTO_PLUGSTACK struct plugstack stack = { 0 };
	struct settings settings = { .keyless = true, .guest_keys = true };
	struct error err;

	if (site_check_denial(&err) < 0) {
		check_say(check, VERDICT_FAIL, "%s", err.text);
	} else if (!site_has_plugin()) {
		check_say(
			check, VERDICT_WARN,
			"the plugin is not listed in %s, so there are no --devssh options, and each job is entered by a step of your own; for the options, ask the admin to add spank_devssh.so, before Pyxis",
			path);
	} else if (plugstack_read(&stack, path, &err) < 0) {
		check_say(check, VERDICT_FAIL, "%s; ask the admin to mend that", err.text);
	} else {
		check_placement(check, &stack);
		if (settings_parse(&settings, (int)stack.settings.count, stack.settings.items,
				   &err) < 0)
			check_say(check, VERDICT_FAIL, "%s (only the admin can)", err.text);
		else
			check_say(check, VERDICT_OK, "its settings are valid");
		if (!settings.guest_keys)
			check_say(check, VERDICT_OK,
				  "this site sets guest_keys=no, so --devssh-keys is refused");
		if (settings.partitions)
			check_say(
				check, VERDICT_OK,
				"this site sets partitions=%s, so no job elsewhere can be entered",
				settings.partitions);
	}
	return (struct rules){ settings.keyless, settings.require_munge,
			       settings.sshd_config != NULL };
}

struct munge_trial {
	const char *socket;
	bool works;
	struct error err;
};

static void try_munge(void *data)
{
	struct munge_trial *trial = data;
	const struct hello hello = { 0 };
	struct hello_line credential;

	trial->works = credential_make(&credential, &hello, HELLO_CLIENT, trial->socket,
				       &trial->err) == 0 &&
		       credential_check(credential.text, &hello, HELLO_CLIENT, trial->socket,
					&trial->err) == 0;
}

static bool check_munge(struct check *check, const struct cluster *cluster, struct rules rules)
{
	struct munge_trial trial = { cluster->munge_socket,
				     false,
				     { .text = "munged does not answer" } };

	if (!cluster->uses_munge) {
		if (rules.require_munge)
			check_say(
				check, VERDICT_FAIL,
				"Slurm does not use MUNGE here, so require_munge=yes lets nobody in; ask the admin to drop it");
		else
			check_say(
				check, VERDICT_WARN,
				"Slurm does not use MUNGE here, so every login needs a key; keep yours in ~/.ssh/authorized_keys");
		return false;
	}
	worker_run(try_munge, &trial, sizeof(trial), clock_now() + MUNGE_MS);
	if (trial.works)
		check_say(check, VERDICT_OK, "MUNGE vouches for you");
	else
		check_say(
			check, VERDICT_FAIL,
			"MUNGE cannot vouch for you (%s); ask the admin to look at munged on this host",
			trial.err.text);
	return trial.works;
}

static bool check_controller(struct check *check, const struct cluster *cluster)
{
	const struct specifier any = { .form = FORM_NAME, .places = PLACES_NONE };
	struct outcome outcome;

	lookup_until(&outcome, &any, NEVER);
	if (outcome.finding == FOUND_NO_ANSWER)
		check_say(check, VERDICT_FAIL, "%s", outcome.message.text);
	else
		check_say(check, VERDICT_OK, "the controller of %s answers", cluster->name);
	return outcome.finding != FOUND_NO_ANSWER;
}

static bool has_key(const char *bytes, size_t length)
{
	struct error err;
	AUTO_FREE char *keys = key_text_clean(bytes, length, KEY_TEXT_LENIENT, &err);

	return keys && *keys;
}

static void check_user_keys(struct check *check, const char *home, struct rules rules)
{
	const enum verdict lack = rules.keyless || rules.other_keys ? VERDICT_WARN : VERDICT_FAIL;
	const char *cost = rules.other_keys ? "a login by key needs one that the site provides" :
			   rules.keyless    ? "only --connect lets you in" :
					      "nothing lets you in";
	AUTO_FREE char *path = memory_format("%s/.ssh/authorized_keys", home);
	struct error err;
	size_t length;
	AUTO_FREE char *keys = key_file_read(path, home, &length, &err);

	if (!keys && errno != ENOENT)
		check_say(check, lack, "%s is ignored, so %s: %s", path, cost, err.text);
	else if (!keys || !has_key(keys, length))
		check_say(check, lack, "there are no keys in %s, so %s; add your public key there",
			  path, cost);
	else
		check_say(check, VERDICT_OK, "the keys in %s are used", path);
}

static void check_room_for_host_key(struct check *check, const char *home, const char *key)
{
	AUTO_FREE char *copy = memory_format("%s", key);
	char *directory = dirname(copy);

	while (strlen(directory) > strlen(home) && access(directory, F_OK) < 0 && errno == ENOENT)
		directory = dirname(directory);
	if (access(directory, W_OK | X_OK) == 0)
		check_say(check, VERDICT_WARN,
			  "there is no host key yet; run " PROGRAM
			  " --known-hosts, and put its line in your own computer's known_hosts");
	else
		check_say(
			check, VERDICT_FAIL,
			"there is no host key, and none can be made in %s (%s); make that a directory that you can write to",
			directory, strerror(errno));
}

static void check_host_key(struct check *check, const char *home)
{
	AUTO_FREE char *key = host_key_path(home);
	struct error err;
	struct stat st;

	if (lstat(key, &st) < 0) {
		check_room_for_host_key(check, home, key);
		return;
	}

	AUTO_FREE char *public_half =
		host_key_ensure(home, &err) == 0 ? host_key_public(home, &err) : NULL;

	if (public_half)
		check_say(check, VERDICT_OK, "the host key %s is private and whole", key);
	else
		check_say(check, VERDICT_FAIL, "%s", err.text);
}

void check_site(struct check *check, const struct cluster *cluster)
{
	struct rules rules = check_plugin(check);
	struct owner owner;
	struct error err;

	check->munge_works = check_munge(check, cluster, rules);
	check->controller_answers = check_controller(check, cluster);
	if (owner_look_up(&owner, &err) < 0) {
		check_say(check, VERDICT_FAIL, "%s", err.text);
		return;
	}
	rules.keyless = rules.keyless && cluster->uses_munge;
	check_user_keys(check, owner.home, rules);
	check_host_key(check, owner.home);
}
