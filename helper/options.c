#include "options.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

#include "common/slurm/step.h"
#include "common/util/duration.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"
#include "helper/setup/stanza.h"

/* getopt's key for an option is KEY_OPTION + its id, and for a flag KEY_FLAG + its command's row. */
enum { KEY_OPTION = 256, KEY_FLAG = KEY_OPTION + OPTION_COUNT };

static const struct {
	const char *name;
	int has_value;
	char letter;
} known[OPTION_COUNT] = {
	[OPTION_HELP] = { "help", no_argument, 'h' },
	[OPTION_VERSION] = { "version", no_argument, 'V' },
	[OPTION_CLUSTERS] = { "clusters", required_argument, 'M' },
	[OPTION_SUFFIX] = { "suffix", required_argument, 0 },
	[OPTION_WAIT] = { "wait", optional_argument, 0 },
	[OPTION_SUBMIT] = { "submit", required_argument, 0 },
	[OPTION_JSON] = { "json", no_argument, 0 },
	[OPTION_NAMES] = { "names", no_argument, 0 },
	[OPTION_NATIVE] = { "native", no_argument, 0 },
	[OPTION_NODE] = { "node", required_argument, 0 },
	[OPTION_STEP] = { "step", required_argument, 0 },
	[OPTION_HOST] = { "host", no_argument, 0 },
	[OPTION_PASS_FD] = { "pass-fd", no_argument, 0 },
	[OPTION_ALL] = { "all", no_argument, 0 },
	[OPTION_TTY] = { "tty", no_argument, 't' },
	[OPTION_DIRECTORY] = { "directory", required_argument, 'C' },
	[OPTION_POWERSHELL] = { "powershell", no_argument, 0 },
	[OPTION_NAME] = { "name", required_argument, 0 },
};

static const enum option_id exclusive[][2] = {
	{ OPTION_JSON, OPTION_NAMES },
	{ OPTION_STEP, OPTION_HOST },
	{ OPTION_ALL, OPTION_TTY },
};

struct parser {
	const struct command *command;
	struct options options;
	bool is_resolver;
};

static bool takes(const struct command *command, enum option_id id)
{
	bool is_listed = id <= OPTION_CLUSTERS;

	for (size_t i = 0; i < COUNT_OF(command->options); i++)
		is_listed |= command->options[i] == id;
	return is_listed;
}

/* getopt's table, for the caller to free. Only the command's own options get their letters. */
static struct option *make_table(const struct command *chosen, char **letters)
{
	struct option *table = NULL;
	size_t count = 0;

	memory_append(letters, ":");
	for (enum option_id id = OPTION_HELP; id < OPTION_COUNT; id++) {
		*ARRAY_ADD(table, count) = (struct option){ known[id].name, known[id].has_value,
							    NULL, KEY_OPTION + (int)id };
		if (known[id].letter && takes(chosen, id))
			memory_append(letters, "%c%s", known[id].letter,
				      known[id].has_value ? ":" : "");
	}
	for (int row = 1; commands[row].run; row++) {
		const struct command *command = &commands[row];
		const int has_value = command->is_internal		       ? required_argument :
				      command->operands == TAKES_LOGIN_IN_FLAG ? optional_argument :
										 no_argument;

		if (command->flag)
			*ARRAY_ADD(table, count) =
				(struct option){ command->flag, has_value, NULL, KEY_FLAG + row };
	}
	*ARRAY_ADD(table, count) = (struct option){ 0 };
	return table;
}

static int refuse_option(int key, const char *word, struct error *err)
{
	if (optopt >= KEY_OPTION)
		return error_set(err, "--%s %s value",
				 optopt < KEY_FLAG ? known[optopt - KEY_OPTION].name :
						     commands[optopt - KEY_FLAG].flag,
				 key == ':' ? "needs a" : "takes no");
	if (key == ':')
		return error_set(err, "-%c needs a value", optopt);
	if (optopt)
		return error_set(err,
				 "unknown option -%c (put -- before a name that starts with -)",
				 optopt);
	return error_set(err, "unknown option %.100s", word);
}

static int take_flag(struct parser *parser, const struct command *command, struct error *err)
{
	if (!parser->is_resolver)
		return error_set(err, "%s takes no --%s", parser->command->name, command->flag);
	if (*parser->command->flag && parser->command != command)
		return error_set(err, "--%s and --%s cannot be used together",
				 parser->command->flag, command->flag);
	parser->command = command;
	parser->options.value = optarg;
	return 0;
}

static bool only_prints(const struct options *options)
{
	return options->given[OPTION_HELP] || options->given[OPTION_VERSION];
}

static int take_options(struct parser *parser, int argc, char **argv, struct error *err)
{
	AUTO_FREE char *letters = NULL;
	AUTO_FREE struct option *table = make_table(parser->command, &letters);
	int key;

	/* Zero makes getopt forget an earlier command line. */
	optind = 0;
	while (!only_prints(&parser->options) &&
	       (key = getopt_long(argc, argv, letters, table, NULL)) != -1) {
		if (key == ':' || key == '?')
			return refuse_option(key, argv[optind - 1], err);
		if (key >= KEY_FLAG && take_flag(parser, &commands[key - KEY_FLAG], err) < 0)
			return -1;
		for (int id = OPTION_HELP; id < OPTION_COUNT; id++)
			if (key == KEY_OPTION + id || key == known[id].letter)
				parser->options.given[id] = optarg ? optarg : "";
		/* Only for --wait does an empty value differ from no value. */
		if (key == KEY_OPTION + OPTION_WAIT) {
			parser->options.wait_seconds = 0;
			if (optarg &&
			    duration_parse(&parser->options.wait_seconds, optarg, err) < 0)
				return -1;
		}
	}
	return 0;
}

static int refuse_stray(const struct parser *parser, enum option_id id, struct error *err)
{
	AUTO_LIST struct list flags = { 0 };
	AUTO_LIST struct list names = { 0 };

	if (!parser->is_resolver)
		return error_set(err, "%s takes no --%s", parser->command->name, known[id].name);
	if (*parser->command->flag)
		return error_set(err, "--%s and --%s cannot be used together", known[id].name,
				 parser->command->flag);
	for (const struct command *command = commands; command->run; command++)
		if (takes(command, id))
			list_add(command->flag ? &flags : &names, "%s%s",
				 command->flag ? "--" : "devssh ",
				 command->flag ? command->flag : command->name);

	AUTO_FREE char *choices = words_join(flags.count ? &flags : &names, " or ");

	return error_set(err, "--%s needs %s", known[id].name, choices);
}

static int check_name(const char *value, const char *what, struct error *err)
{
	if (!value || (text_is_word(value, "._-") && strlen(value) <= NAME_MAX))
		return 0;
	return error_set(err, "bad %s \"%.100s\": give the name of one %s", what, value, what);
}

static int check_options(const struct parser *parser, struct error *err)
{
	const char *const *given = parser->options.given;

	for (enum option_id id = OPTION_HELP; id < OPTION_COUNT; id++)
		if (given[id] && !takes(parser->command, id))
			return refuse_stray(parser, id, err);
	for (size_t i = 0; i < COUNT_OF(exclusive); i++)
		if (given[exclusive[i][0]] && given[exclusive[i][1]])
			return error_set(err, "--%s and --%s cannot be used together",
					 known[exclusive[i][0]].name, known[exclusive[i][1]].name);
	if (given[OPTION_DIRECTORY] && !*given[OPTION_DIRECTORY])
		return error_set(err, "-C needs a directory; give . for the task's own");
	if (given[OPTION_SUBMIT] && !*given[OPTION_SUBMIT])
		return error_set(err, "--submit needs the path of a batch script");
	if (given[OPTION_NAME] && !stanza_takes_name(given[OPTION_NAME]))
		return error_set(
			err,
			"bad NAME \"%.100s\": give a word that can end a host's name, of letters, digits, - and _, and not of digits alone",
			given[OPTION_NAME]);
	if (check_name(given[OPTION_NODE], "node", err) < 0)
		return -1;
	return check_name(given[OPTION_CLUSTERS], "cluster", err);
}

static int take_job(struct options *options, const char *text, struct error *err)
{
	const char *const *given = options->given;
	struct specifier *job = &options->job;

	if (specifier_parse(job, text, given[OPTION_SUFFIX] ? given[OPTION_SUFFIX] : "", err) < 0)
		return -1;
	if (given[OPTION_SUBMIT] && job->form != FORM_NAME)
		return error_set(err, "--submit needs a name for the job, and %.100s is an id",
				 job->text);
	job->may_attach = true;
	job->places = (struct places)PLACES_NONE;
	job->places.host = given[OPTION_HOST];
	if (given[OPTION_NODE])
		text_copy(job->places.node, sizeof(job->places.node), given[OPTION_NODE]);
	if (given[OPTION_STEP] && !step_parse(&job->places.step, given[OPTION_STEP]))
		return error_set(
			err,
			"bad step \"%.100s\": give batch, or the number after the dot in squeue --steps",
			given[OPTION_STEP]);
	return 0;
}

static int check_login(const char *login, const char *typed, const char *lacks, struct error *err)
{
	if (!login || stanza_takes_login(login))
		return 0;
	return error_set(
		err,
		"bad LOGIN \"%.100s\": give a host name, an address, or a Host of your ssh configuration, with no %s",
		typed, lacks);
}

/* LOGIN may begin with USER@, as for ssh. That is dropped, since the stanza names the user. */
static int take_login(struct options *options, int count, char *const *words, struct error *err)
{
	if (count != 1)
		return error_set(err,
				 "give one LOGIN: the name by which your laptop reaches this host");

	const char *at = strrchr(words[0], '@');

	options->value = at ? at + 1 : words[0];
	return check_login(options->value, words[0], "port", err);
}

static int take_operands(struct parser *parser, int count, char *const *words, struct error *err)
{
	struct options *options = &parser->options;
	const char *const *given = options->given;
	const char *flag = parser->command->flag;

	switch (parser->command->operands) {
	case TAKES_NOTHING:
		return count > 0 ? error_set(err, "--%s takes no JOB", flag) : 0;
	case TAKES_LOGIN:
		return take_login(options, count, words, err);
	case TAKES_LOGIN_IN_FLAG:
		if (count > 0)
			return error_set(err, "--%s takes no JOB, and LOGIN needs its equals sign",
					 flag);
		return check_login(options->value, options->value, "user or port", err);
	case TAKES_JOB_OR_NOTHING:
		if (count <= 0 && !given[OPTION_WAIT] && !given[OPTION_NODE] &&
		    !given[OPTION_STEP] && !given[OPTION_HOST])
			return 0;
		break;
	default:
		break;
	}
	if (count > 1)
		return error_set(
			err, "give one JOB, not %d; quote a name that has spaces%s", count,
			given[OPTION_WAIT] ? ", and write --wait=TIME with its equals sign" : "");
	return count > 0 ? take_job(options, words[0], err) :
			   error_set(err, "give a job's name or id");
}

static int parse_words(struct parser *parser, int argc, char **argv, struct error *err)
{
	const bool has_command = parser->command->operands == TAKES_JOB_AND_COMMAND;
	int own = has_command ? 1 : argc;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;

	const int result = take_options(parser, own, argv, err);

	if (only_prints(&parser->options))
		return 0;
	if (has_command && own + 1 >= argc)
		return error_set(err, "give the command after two dashes: devssh %s JOB -- CMD",
				 parser->command->name);
	parser->options.command = has_command ? argv + own + 1 : NULL;
	if (result < 0 || check_options(parser, err) < 0)
		return -1;
	return take_operands(parser, own - optind, argv + optind, err);
}

static int parse_devssh(struct parser *parser, int argc, char **argv, struct error *err)
{
	if (argc < 2)
		return error_set(err, "give a command, such as shell or list");

	const char *word = argv[1];

	for (parser->command = commands; parser->command->run; parser->command++)
		if (parser->command->name && strcmp(parser->command->name, word) == 0)
			return parse_words(parser, argc - 1, argv + 1, err);
	if (strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
		parser->options.given[OPTION_HELP] = "";
	else if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0)
		parser->options.given[OPTION_VERSION] = "";
	else
		return error_set(err, "unknown command \"%.100s\"", word);
	return 0;
}

int options_parse(const struct command **command, struct options *options, bool is_resolver,
		  int argc, char **argv, struct error *err)
{
	struct parser parser = { .command = commands, .is_resolver = is_resolver };

	if ((is_resolver ? parse_words : parse_devssh)(&parser, argc, argv, err) < 0)
		return -1;
	*command = parser.command;
	*options = parser.options;
	return 0;
}
