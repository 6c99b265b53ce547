#include "sshd_options.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/proto/exec.h"
#include "common/proto/runner.h"
#include "common/proto/target.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/search.h"
#include "common/util/text.h"
#include "config.h"

#define CRYPTO_POLICY "/etc/crypto-policies/back-ends/opensshserver.config"
#define CONFIG_MAX ((size_t)1 << 20)

static const char *const fixed[] = {
	"UsePAM=yes",
	"ChallengeResponseAuthentication=no",
	"KbdInteractiveAuthentication=no",
	"HostbasedAuthentication=no",
	/* sshd would look for these in the placeholder home, and not in the user's. */
	"PermitUserEnvironment=no",
	"PermitUserRC=no",
	/* keys.c has checked the files; sshd sees only a copy. */
	"StrictModes=no",
	"PrintMotd=no",
	"PrintLastLog=no",
	/* sshd adds this to any other AcceptEnv. */
	("AcceptEnv=" EXEC_VARIABLES),
};

/* The site's file may set these otherwise. */
static const char *const defaults[] = {
	"ClientAliveInterval=15",
	"ClientAliveCountMax=60",
	"LoginGraceTime=60",
	"MaxSessions=1000",
	"X11Forwarding=yes",
	"StreamLocalBindUnlink=yes",
	"AcceptEnv=COLORTERM LANG LC_*",
	"LogLevel=VERBOSE",
};

/* Returns the first line of `config` that has the keyword of `option`, or NULL. */
static const char *line_of(const char *config, const char *option)
{
	const size_t length = strcspn(option, " \t=");

	for (const char *line = config; *line; line += strcspn(line, "\n")) {
		line += strspn(line, " \t\r\n");
		if (strcspn(line, " \t=\n") == length && strncasecmp(line, option, length) == 0)
			return line;
	}
	return NULL;
}

static bool sets(const char *config, const char *option)
{
	const char *line = line_of(config, option);
	const char *match = line_of(config, "Match");

	return line && (!match || line < match);
}

/* A Match block beats our options, and we cannot see into another file. */
static int check_site_file(const char *path, const char *config, struct error *err)
{
	static const char *const ours[] = {
		"AuthenticationMethods",
		"AuthorizedKeysFile",
		"ChallengeResponseAuthentication",
		"HostbasedAuthentication",
		"KbdInteractiveAuthentication",
		"PasswordAuthentication",
		"PermitEmptyPasswords",
		"PermitUserRC",
		"Subsystem",
	};
	const char *match = line_of(config, "Match");

	if (line_of(config, "Include"))
		return error_set(
			err,
			"%s has an Include; ask the admin to put all the settings in that one file",
			path);
	for (size_t i = 0; match && i < COUNT_OF(ours); i++)
		if (line_of(match, ours[i]))
			return error_set(
				err,
				"%s sets %s in a Match block, which would override devssh; ask the admin to remove it",
				path, ours[i]);
	return 0;
}

static void add_default(struct list *options, const char *site, const char *option)
{
	if (!sets(site, option))
		list_add(options, "-o%s", option);
}

/*
 * Red Hat's sshd gets the system's policy through files that ours does not read. From release 9 it
 * is in sshd's own syntax; in 8 it is CRYPTO_POLICY='-oCiphers=... -oMACs=...', which an admin may
 * have broken over lines.
 */
static int add_crypto_policy(struct list *options, const char *site, struct error *err)
{
	AUTO_FREE char *policy = fd_read_path(AT_FDCWD, CRYPTO_POLICY, CONFIG_MAX, NULL);

	if (!policy && errno != ENOENT)
		return error_set(
			err, "cannot read " CRYPTO_POLICY ": %s; ask the admin to make it readable",
			strerror(errno));
	for (char *rest = policy; rest;) {
		char *line = strsep(&rest, "\n");

		line += strspn(line, " \t");
		if (text_after(line, "CRYPTO_POLICY=") || text_after(line, "-o")) {
			while (line) {
				const char *option = text_after(strsep(&line, " \t'\"\\"), "-o");

				if (option)
					add_default(options, site, option);
			}
		} else if (*line && *line != '#') {
			add_default(options, site, line);
		}
	}
	return 0;
}

/* Only a program of its own can leave sshd's step. */
static void add_sftp(struct list *options)
{
	AUTO_FREE char *program = search_program(SFTP_DIRS, RUNNER_SFTP);

	list_add(options, "-oSubsystem=sftp %s", program ? ENTER_SFTP : "internal-sftp");
}

int sshd_options_for_job(struct list *options, const struct server *server, struct error *err)
{
	const char *site_file = server->job.settings.sshd_config;
	AUTO_FREE char *site = site_file ? fd_read_path(AT_FDCWD, site_file, CONFIG_MAX, NULL) :
					   memory_format("%s", "");

	if (!site)
		return error_set(
			err, "cannot read %s: %s; ask the admin to mend the sshd_config= setting",
			site_file, strerror(errno));
	if (check_site_file(site_file, site, err) < 0)
		return -1;
	list_add(options, "-f%s", site_file ? site_file : "/dev/null");
	for (size_t i = 0; i < COUNT_OF(fixed); i++)
		list_add(options, "-o%s", fixed[i]);
	add_sftp(options);
	for (size_t i = 0; i < COUNT_OF(defaults); i++)
		add_default(options, site, defaults[i]);
	return add_crypto_policy(options, site, err);
}

void sshd_options_for_client(struct list *options, bool keyless)
{
	/* An empty password is how sshd lets the "none" method through to PAM. */
	list_add(options, "-oPasswordAuthentication=%s", keyless ? "yes" : "no");
	list_add(options, "-oPermitEmptyPasswords=%s", keyless ? "yes" : "no");
	list_add(options, "-oAuthenticationMethods=%s", keyless ? "any" : "publickey");
}
