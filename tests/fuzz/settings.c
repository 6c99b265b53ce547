/* The input is the settings of plugstack.conf, with a space between them. */
#include "common/slurm/settings.h"

#include "common/util/list.h"
#include "common/util/variables.h"
#include "tests/fuzz/fuzz.h"

#define WORDS_MAX 32

static bool is_last(const struct list *words, const char *name, const char *value)
{
	const char *last = NULL;

	for (size_t i = 0; i < words->count; i++) {
		const char *found = variables_get(&(struct list){ words->items + i, 1 }, name);

		last = found ? found : last;
	}
	return last && strcmp(last, value) == 0;
}

/* Each setting has the last value given, or else its default. */
static void check_values(const struct settings *settings, const struct list *words)
{
	const struct port_range ports = settings->ports;

	REQUIRE(settings->keyless != is_last(words, "keyless", "no"));
	REQUIRE(settings->attach != is_last(words, "attach", "no"));
	REQUIRE(settings->slurm_commands != is_last(words, "slurm_commands", "no"));
	REQUIRE(settings->require_munge == is_last(words, "require_munge", "yes"));
	REQUIRE(settings->sshd[0] == '/');
	REQUIRE(!variables_get(words, "sshd") || is_last(words, "sshd", settings->sshd));
	if (variables_get(words, "sshd_config"))
		REQUIRE(settings->sshd_config && settings->sshd_config[0] == '/' &&
			is_last(words, "sshd_config", settings->sshd_config));
	else
		REQUIRE(!settings->sshd_config);
	if (variables_get(words, "ports"))
		REQUIRE(ports.first >= 1024 && ports.first <= ports.last);
	else
		REQUIRE(ports.first == 0 && ports.last == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);
	AUTO_LIST struct list words = { 0 };
	struct settings settings;
	struct error err;
	bool each_is_good = true;

	for (char *rest = text; rest && words.count < WORDS_MAX;) {
		char *word = strsep(&rest, " ");

		if (settings_parse(&settings, 1, &word, &err) == 0)
			REQUIRE(strlen(word) <= SETTING_MAX);
		else
			each_is_good = false;
		list_add(&words, "%s", word);
	}

	settings = (struct settings){ 0 };
	REQUIRE((settings_parse(&settings, (int)words.count, words.items, &err) == 0) ==
		each_is_good);
	if (each_is_good)
		check_values(&settings, &words);
	else
		REQUIRE(!settings.sshd && strstr(err.text, "in plugstack.conf; "));
	return 0;
}
