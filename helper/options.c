#include "options.h"

#include <getopt.h>
#include <limits.h>
#include <stddef.h>
#include <string.h>

#include "common/proto/resolver.h"
#include "common/slurm/step.h"
#include "common/util/duration.h"
#include "common/util/text.h"
#include "common/variables/job_variables.h"
#include "helper/base/status.h"
#include "helper/connect/ssh_client.h"
#include "helper/setup/stanza.h"

const char options_help[] =
	"Usage: " PROGRAM " [--nc | --connect] [--suffix=TEXT] [--wait[=TIME]]\n"
	"                      [--submit=SCRIPT] [--node=NODE] [--step=ID | --host]\n"
	"                      [--pass-fd] [-M CLUSTER] [--] JOB\n"
	"       " PROGRAM " --check [JOB]\n"
	"       " PROGRAM " --log [--node=NODE] JOB\n"
	"       " PROGRAM " --list [--json | --names]\n"
	"       " PROGRAM " --places JOB\n"
	"       " PROGRAM " --ssh-config[=LOGIN] | --known-hosts\n"
	"\n"
	"Finds the SSH server of one of your Slurm jobs, and prints NODE:PORT.\n"
	"JOB is a job's name, or its id: 123, 123_4 or 123+1. Places may follow it:\n"
	"JOB.NODE, JOB.rank5, JOB.step2, JOB.batch, JOB.container, JOB.host.\n"
	"\n"
	"  --nc                  print NODE PORT, as nc takes them\n"
	"  --connect             relay stdin and stdout to the job, as a ProxyCommand\n"
	"  --pass-fd             with --connect: hand ssh the socket instead, for its\n"
	"                        ProxyUseFdpass on this host\n"
	"  --suffix=TEXT         first strip TEXT from the end of JOB\n"
	"  --wait[=TIME]         wait until the job and its place are ready, or for\n"
	"                        TIME: 90s, 30m, 2h\n"
	"  --submit=SCRIPT       submit SCRIPT under the name JOB, unless such a job is\n"
	"                        queued or running; then wait\n"
	"  --node=NODE           with --connect, --check or --log: that node of the job\n"
	"  --step=ID             with --connect or --check: beside that step's tasks,\n"
	"                        in its container\n"
	"  --host                likewise: outside any container\n"
	"  -M, --clusters=NAME   ask that cluster, not this one\n"
	"  --check               say what would stop a connection or an IDE\n"
	"  --log                 print the log of the job's server: logins, refusals\n"
	"                        and what sshd has said\n"
	"  --list                list your jobs and their endpoints\n"
	"  --json                with --list: as JSON\n"
	"  --names               with --list: only what to type as JOB, one to a line\n"
	"  --places              list the names of JOB's places, one to a line\n"
	"  --ssh-config[=LOGIN]  print a stanza for ~/.ssh/config on your own computer,\n"
	"                        which reaches this host as LOGIN\n"
	"  --known-hosts         print the line for ~/.ssh/known_hosts there\n"
	"  -h, --help            print this text\n"
	"  -V, --version         print the version\n"
	"\n"
	"Exit status: 0 found, 1 failure, 2 bad usage, 3 no such job,\n"
	"4 the job is not ready, 5 JOB fits several jobs.\n";

/* An option that picks the action has the key KEY_ACTION + that action. */
enum {
	KEY_SUFFIX = 256,
	KEY_WAIT,
	KEY_SUBMIT,
	KEY_JSON,
	KEY_NAMES,
	KEY_NODE,
	KEY_STEP,
	KEY_HOST,
	KEY_PASS_FD,
	KEY_ALL,
	KEY_POWERSHELL,
	KEY_NAME,
	KEY_CLUSTERS,
	KEY_ACTION
};

#define BIT(number) (1U << (unsigned)(number))
#define REACHING (BIT(ACTION_PRINT) | BIT(ACTION_NC) | BIT(ACTION_CONNECT))
#define SESSIONS (BIT(ACTION_SHELL) | BIT(ACTION_EXEC))
#define DIALLING (BIT(ACTION_CONNECT) | BIT(ACTION_CHECK) | SESSIONS)
#define LOOKING (BIT(ACTION_LOG) | BIT(ACTION_PS) | BIT(ACTION_PLACES))

/* Each of the other options, and the actions that it goes with. */
static const struct {
	int key;
	unsigned actions;
} modifiers[] = {
	{ KEY_SUFFIX, REACHING | BIT(ACTION_CHECK) | SESSIONS | LOOKING },
	{ KEY_WAIT, REACHING | BIT(ACTION_CHECK) | SESSIONS },
	{ KEY_SUBMIT, REACHING | SESSIONS },
	{ KEY_JSON, BIT(ACTION_LIST) | BIT(ACTION_PS) },
	{ KEY_NAMES, BIT(ACTION_LIST) },
	{ KEY_NODE, DIALLING | LOOKING },
	{ KEY_STEP, DIALLING },
	{ KEY_HOST, DIALLING },
	{ KEY_PASS_FD, BIT(ACTION_CONNECT) },
	{ KEY_ALL, BIT(ACTION_EXEC) },
	{ KEY_POWERSHELL, BIT(ACTION_SETUP) },
	{ KEY_NAME, BIT(ACTION_SETUP) },
};

struct parser {
	struct options options;
	const char *node;
	struct places places;
	const char *command; /* of devssh; NULL for devssh-resolve */
	unsigned given;	     /* BIT(key - KEY_SUFFIX) for each modifier */
};

static const struct option known[] = {
	{ "nc", no_argument, NULL, KEY_ACTION + ACTION_NC },
	{ "connect", no_argument, NULL, KEY_ACTION + ACTION_CONNECT },
	{ "check", no_argument, NULL, KEY_ACTION + ACTION_CHECK },
	{ "log", no_argument, NULL, KEY_ACTION + ACTION_LOG },
	{ "list", no_argument, NULL, KEY_ACTION + ACTION_LIST },
	{ "ssh-config", optional_argument, NULL, KEY_ACTION + ACTION_SSH_CONFIG },
	{ "known-hosts", no_argument, NULL, KEY_ACTION + ACTION_KNOWN_HOSTS },
	{ READ_KEYS_OPTION, required_argument, NULL, KEY_ACTION + ACTION_READ_KEYS },
	{ JOB_VARIABLES_OPTION, required_argument, NULL, KEY_ACTION + ACTION_JOB_VARIABLES },
	{ SSH_CLIENT_OPTION, required_argument, NULL, KEY_ACTION + ACTION_FETCH },
	{ "places", no_argument, NULL, KEY_ACTION + ACTION_PLACES },
	{ "help", no_argument, NULL, KEY_ACTION + ACTION_HELP },
	{ "version", no_argument, NULL, KEY_ACTION + ACTION_VERSION },
	{ "suffix", required_argument, NULL, KEY_SUFFIX },
	{ "wait", optional_argument, NULL, KEY_WAIT },
	{ "submit", required_argument, NULL, KEY_SUBMIT },
	{ "json", no_argument, NULL, KEY_JSON },
	{ "names", no_argument, NULL, KEY_NAMES },
	{ "node", required_argument, NULL, KEY_NODE },
	{ "step", required_argument, NULL, KEY_STEP },
	{ "host", no_argument, NULL, KEY_HOST },
	{ "pass-fd", no_argument, NULL, KEY_PASS_FD },
	{ "all", no_argument, NULL, KEY_ALL },
	{ "powershell", no_argument, NULL, KEY_POWERSHELL },
	{ "name", required_argument, NULL, KEY_NAME },
	{ "clusters", required_argument, NULL, KEY_CLUSTERS },
	{ NULL, 0, NULL, 0 },
};

/* NULL if no long option has this key. */
static const char *key_name(int key)
{
	const struct option *option = known;

	while (option->name && option->val != key)
		option++;
	return option->name;
}

static const char *action_name(enum action action)
{
	return key_name(KEY_ACTION + (int)action);
}

static int next_key(int argc, char **argv)
{
	const int key = getopt_long(argc, argv, ":hVM:", known, NULL);

	if (key == 'M')
		return KEY_CLUSTERS;
	if (key == 'h')
		return KEY_ACTION + ACTION_HELP;
	return key == 'V' ? KEY_ACTION + ACTION_VERSION : key;
}

static int refuse_option(int key, const char *word, struct error *err)
{
	if (optopt == 'M')
		return error_set(err, "-M needs a cluster's name");
	if (key_name(optopt))
		return error_set(err, "--%s %s value", key_name(optopt),
				 key == ':' ? "needs a" : "takes no");
	if (optopt)
		return error_set(err,
				 "unknown option -%c (put -- before a name that starts with -)",
				 optopt);
	return error_set(err, "unknown option %.100s", word);
}

static int take_action(struct options *options, enum action action, const char *value,
		       struct error *err)
{
	if (options->action != ACTION_PRINT && options->action != action)
		return error_set(err, "--%s and --%s cannot be used together",
				 action_name(options->action), action_name(action));
	if (action == ACTION_SSH_CONFIG && value && !stanza_takes_login(value))
		return error_set(
			err,
			"bad LOGIN \"%.100s\": give a host name, an address, or a Host of your ssh configuration, with no user or port",
			value);
	options->action = action;
	options->value = value;
	return 0;
}

static int take_place(struct places *places, const char *step, struct error *err)
{
	if (step ? places->host : places->step != STEP_NONE)
		return error_set(err, "--step and --host cannot be used together");
	places->host = !step;
	if (step && !step_parse(&places->step, step))
		return error_set(
			err,
			"bad step \"%.100s\": give batch, or the number after the dot in squeue --steps",
			step);
	return 0;
}

static int take_name(const char **name, const char *what, const char *value, struct error *err)
{
	if (!text_is_word(value, "._-") || strlen(value) > NAME_MAX)
		return error_set(err, "bad %s \"%.100s\": give the name of one %s", what, value,
				 what);
	*name = value;
	return 0;
}

static int take_modifier(struct parser *parser, int key, const char *value, struct error *err)
{
	struct options *options = &parser->options;
	const enum list_format format = key == KEY_JSON ? FORMAT_JSON : FORMAT_NAMES;

	parser->given |= BIT(key - KEY_SUFFIX);
	switch (key) {
	case KEY_SUFFIX:
		options->suffix = value;
		return 0;
	case KEY_NODE:
		return take_name(&parser->node, "node", value, err);
	case KEY_STEP:
		return take_place(&parser->places, value, err);
	case KEY_HOST:
		return take_place(&parser->places, NULL, err);
	case KEY_ALL:
		options->on_all_ranks = true;
		return 0;
	case KEY_POWERSHELL:
		options->powershell = true;
		return 0;
	case KEY_NAME:
		options->name = value;
		if (stanza_takes_name(value))
			return 0;
		return error_set(
			err,
			"bad NAME \"%.100s\": give a word that can end a host's name, of letters, digits, - and _, and not of digits alone",
			value);
	case KEY_PASS_FD:
		options->pass_fd = true;
		return 0;
	case KEY_CLUSTERS:
		return take_name(&options->cluster, "cluster", value, err);
	case KEY_WAIT:
		options->wait = true;
		options->wait_seconds = 0;
		return value ? duration_parse(&options->wait_seconds, value, err) : 0;
	case KEY_SUBMIT:
		options->wait = true;
		options->script = value;
		return *value ? 0 : error_set(err, "--submit needs the path of a batch script");
	default:
		if (options->format != FORMAT_TABLE && options->format != format)
			return error_set(err, "--json and --names cannot be used together");
		options->format = format;
		return 0;
	}
}

static const char *actions_for(int key)
{
	if (key == KEY_ALL)
		return "devssh exec";
	if (key == KEY_POWERSHELL || key == KEY_NAME)
		return "devssh setup";
	if (key == KEY_PASS_FD)
		return "--connect";
	if (key == KEY_NODE)
		return "--connect, --check or --log";
	return key == KEY_STEP || key == KEY_HOST ? "--connect or --check" : "--list";
}

static int check_modifiers(const struct parser *parser, struct error *err)
{
	const enum action action = parser->options.action;

	for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
		const int key = modifiers[i].key;

		if (!(parser->given & BIT(key - KEY_SUFFIX)) ||
		    (modifiers[i].actions & BIT(action)))
			continue;
		if (parser->command)
			return error_set(err, "%s takes no --%s", parser->command, key_name(key));
		if (action == ACTION_PRINT)
			return error_set(err, "--%s needs %s", key_name(key), actions_for(key));
		return error_set(err, "--%s and --%s cannot be used together", key_name(key),
				 action_name(action));
	}
	return 0;
}

/* It may begin with USER@, as it does for ssh. The stanza names the user in any case. */
static int take_login(struct options *options, int count, char *const *operands, struct error *err)
{
	if (count != 1)
		return error_set(err,
				 "give one LOGIN: the name by which your laptop reaches this host");

	const char *at = strrchr(operands[0], '@');

	options->value = at ? at + 1 : operands[0];
	if (stanza_takes_login(options->value))
		return 0;
	return error_set(
		err,
		"bad LOGIN \"%.100s\": give a host name, an address, or a Host of your ssh configuration, with no port",
		operands[0]);
}

static int take_operands(struct options *options, int count, char *const *operands,
			 struct error *err)
{
	const enum action action = options->action;
	const bool needs_job = ((REACHING | SESSIONS | LOOKING) & BIT(action)) || options->wait;

	if (action == ACTION_SETUP)
		return take_login(options, count, operands, err);
	if (action == ACTION_SSH_CONFIG && count > 0)
		return error_set(err, "--ssh-config takes no JOB, and LOGIN needs its equals sign");
	if (action == ACTION_KNOWN_HOSTS && count > 0)
		return error_set(err, "--known-hosts takes no JOB, as one line serves all of them");
	if (action == ACTION_LIST && count > 0)
		return error_set(err, "--list takes no JOB, as it shows all of yours");
	if (count <= 0)
		return needs_job ? error_set(err, "give a job's name or id") : 0;
	if (count > 1)
		return error_set(err, "give one JOB, not %d; quote a name that has spaces%s", count,
				 options->wait ? ", and write --wait=TIME with its equals sign" :
						 "");
	if (specifier_parse(&options->job, operands[0], options->suffix, err) < 0)
		return -1;
	if (options->script && options->job.form != FORM_NAME)
		return error_set(err, "--submit needs a name for the job, and %.100s is an id",
				 options->job.text);
	return 0;
}

int options_parse_for(enum action chosen, struct options *options, int argc, char **argv,
		      struct error *err)
{
	struct parser parser = { .options = { .action = chosen, .suffix = "" },
				 .node = "",
				 .places = PLACES_NONE,
				 .command = chosen == ACTION_PRINT ? NULL : argv[0] };

	/* Zero makes getopt forget an earlier command line. */
	optind = 0;
	for (int key; (key = next_key(argc, argv)) != -1;) {
		const enum action action = (enum action)(key - KEY_ACTION);

		if (key < KEY_SUFFIX)
			return refuse_option(key, argv[optind - 1], err);
		if (key < KEY_ACTION) {
			if (take_modifier(&parser, key, optarg, err) < 0)
				return -1;
		} else if (action == ACTION_HELP || action == ACTION_VERSION) {
			*options = (struct options){ .action = action };
			return 0;
		} else if (parser.command) {
			return error_set(err, "%s takes no --%s", parser.command, key_name(key));
		} else if (take_action(&parser.options, action, optarg, err) < 0) {
			return -1;
		}
	}
	if (check_modifiers(&parser, err) < 0 ||
	    take_operands(&parser.options, argc - optind, argv + optind, err) < 0)
		return -1;
	if (!*parser.options.job.text &&
	    (*parser.node || places_purpose(&parser.places).kind != PURPOSE_SSH))
		return error_set(err, "give a job's name or id");
	parser.options.job.may_attach = (DIALLING | LOOKING) & BIT(parser.options.action);
	parser.options.job.places = parser.places;
	text_copy(parser.options.job.places.node, sizeof(parser.places.node), parser.node);
	*options = parser.options;
	return 0;
}

int options_parse(struct options *options, int argc, char **argv, struct error *err)
{
	return options_parse_for(ACTION_PRINT, options, argc, argv, err);
}
