#include "sshd.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/auth/host_key.h"
#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "sshd_options.h"

#define HOST_KEY_MAX ((size_t)1 << 20)

int sshd_check_files(const struct server *server, struct error *err)
{
	if (access(server->job.settings.sshd, X_OK) < 0)
		return error_set(
			err,
			"cannot run %s: %s; ask the admin to install the OpenSSH server, or to mend the sshd= setting",
			server->job.settings.sshd, strerror(errno));
	if (server->job.library < 0 || access(ENTER_LIBRARY, R_OK) < 0)
		return error_set(err, ENTER_LIBRARY
				 " is missing; ask the admin to install devssh again");
	return 0;
}

/* Returns a setting from the output of sshd -T, for the caller to free. */
static char *setting(const char *output, const char *keyword)
{
	AUTO_FREE char *label = memory_format("\n%s ", keyword);
	const char *line = strcasestr(output, label);
	const char *value = line ? line + strlen(label) : "";

	return memory_format("%.*s", (int)strcspn(value, "\n"), value);
}

static void add_arguments(struct list *argv, const struct server *server, bool keyless)
{
	list_add(argv, "%s", server->job.settings.sshd);
	list_add(argv, "-h%s", fd_path(server->sshd_files[SSHD_HOST_KEY]).text);
	sshd_options_for_client(argv, keyless);
}

static char *effective_settings(const struct server *server, const struct list *options,
				struct error *err)
{
	AUTO_LIST struct list argv = { 0 };

	add_arguments(&argv, server, false);
	list_add(&argv, "-T");
	/* A comma cannot be quoted here, and part of a name could match another user's block. */
	list_add(&argv, "-Cuser=%s,host=localhost,addr=127.0.0.1",
		 strchr(server->job.owner.name, ',') ? "" : server->job.owner.name);
	list_add_all(&argv, options->items);

	char *output = child_output(argv.items, NULL, err);

	if (output)
		return output;

	const struct error complaint = *err;
	AUTO_FREE char *public_key = host_key_public(server->job.owner.home, err);

	if (public_key)
		error_set(
			err,
			"%s does not start (%s); ask the admin to check the sshd= and sshd_config= settings",
			server->job.settings.sshd, complaint.text);
	return NULL;
}

static int copy_host_key(struct server *server, struct error *err)
{
	AUTO_FREE char *path = host_key_path(server->job.owner.home);
	size_t length;
	AUTO_FREE char *key = fd_read_path(AT_FDCWD, path, HOST_KEY_MAX, &length);

	server->sshd_files[SSHD_HOST_KEY] = key ? fd_from_bytes(key, length) : -1;
	if (!key || fchmod(server->sshd_files[SSHD_HOST_KEY], 0600) < 0)
		return error_set(err, "cannot read the host key %s: %s; restore it, or remove it",
				 path, strerror(errno));
	return 0;
}

int sshd_prepare(struct server *server, struct error *err)
{
	AUTO_LIST struct list options = { 0 };
	AUTO_LIST struct list files = { 0 };

	if (sshd_check_files(server, err) < 0 || host_key_ensure(server->job.owner.home, err) < 0 ||
	    copy_host_key(server, err) < 0 || sshd_options_for_job(&options, server, err) < 0)
		return -1;

	AUTO_FREE char *output = effective_settings(server, &options, err);

	if (!output)
		return -1;

	AUTO_FREE char *uses_pam = setting(output, "usepam");
	AUTO_FREE char *key_files = setting(output, "authorizedkeysfile");
	AUTO_FREE char *probe_seconds = setting(output, "clientaliveinterval");
	AUTO_FREE char *agent_path = setting(output, "agentsocketpath");

	/* Without PAM nothing would call the library, and sessions would stay on the host. */
	if (strcmp(uses_pam, "yes") != 0)
		return error_set(
			err,
			"%s was built without PAM; ask the admin to name one that has it in the sshd= setting",
			server->job.settings.sshd);
	/*
	 * An sshd that has this setting opens each directory above the agent's socket, which the
	 * placeholder home does not allow. With this value it does as older ones, for
	 * library/agent.c.
	 */
	if (*agent_path)
		list_add(&options, "-oAgentSocketPath=shared:/tmp");
	text_to_number(probe_seconds, &server->probe_seconds);
	keys_add_files(&files, key_files, &server->job.owner);
	server->sshd_files[SSHD_OPTIONS] = list_write(options.items);
	server->sshd_files[SSHD_KEY_FILES] = list_write(files.items);
	return 0;
}

pid_t sshd_start(const struct server *server, const struct client *client,
		 const int keys[KEYS_OF_COUNT], const char *control, struct error *err)
{
	AUTO_LIST struct list argv = { 0 };
	AUTO_LIST struct list environment = { 0 };
	/* Only the library takes the client out of this message: no library, no connection. */
	AUTO_CLOSE int offer = local_offer("", 0, &client->fd, 1);

	if (offer < 0)
		return error_set(err, "cannot pass the connection to sshd: %s", strerror(errno));
	add_arguments(&argv, server, client->keyless);
	list_add(&argv, "-ie");
	list_add(&argv, "-oAuthorizedKeysFile=%s %s", fd_path(keys[KEYS_OF_OWNER]).text,
		 fd_path(keys[KEYS_OF_GUESTS]).text);
	if (list_read(&argv, server->sshd_files[SSHD_OPTIONS]) < 0)
		return error_set(err, "cannot read sshd's options: %s", strerror(errno));

	variables_set(&environment, "LD_PRELOAD", fd_path(server->job.library).text);
	variables_set(&environment, ENTER_CONNECTION, "1");
	variables_set(&environment, ENTER_CONTROL, control);
	variables_set(&environment, ENTER_USER, server->job.owner.name);
	variables_set(&environment, ENTER_PROVED, client->proved ? "1" : NULL);
	variables_set(&environment, ENTER_KEYLESS, client->keyless ? "1" : NULL);

	const struct child sshd = {
		.argv = argv.items,
		.environment = environment.items,
		.fds = { offer, -1, STDERR_FILENO },
		.fd_count = STDERR_FILENO + 1,
		.own_session = true,
	};

	return child_start(&sshd, err);
}
