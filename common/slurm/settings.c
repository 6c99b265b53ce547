#include "settings.h"

#include <netinet/in.h>
#include <string.h>

#include "common/util/text.h"
#include "config.h"

static const char *parse_ports(struct port_range *range, const char *text)
{
	uint32_t first;
	uint32_t last;
	const char *dash = text_scan_number(text, &first);

	if (!dash || *dash != '-' || !text_to_number(dash + 1, &last) || first < IPPORT_RESERVED ||
	    last > UINT16_MAX || first > last)
		return "use LOW-HIGH within 1024-65535";
	*range = (struct port_range){ (uint16_t)first, (uint16_t)last };
	return NULL;
}

static const char *parse_switch(bool *value, const char *text)
{
	*value = strcmp(text, "yes") == 0;
	return *value || strcmp(text, "no") == 0 ? NULL : "use yes or no";
}

static const char *parse_path(const char **path, const char *text)
{
	*path = text;
	return text[0] == '/' ? NULL : "use an absolute path";
}

static const char *parse_names(const char **names, const char *text)
{
	*names = text;
	return *text && *text != ',' && !strstr(text, ",,") && text[strlen(text) - 1] != ',' ?
		       NULL :
		       "use names with a comma between each two, and no space";
}

/* Returns NULL, or the remedy. */
static const char *parse_word(struct settings *settings, const char *word)
{
	if (strnlen(word, SETTING_MAX + 1) > SETTING_MAX)
		return "it is longer than 4096 bytes";

	const char *value = word + strcspn(word, "=") + 1;

	if (text_after(word, "ports="))
		return parse_ports(&settings->ports, value);
	if (text_after(word, "keyless="))
		return parse_switch(&settings->keyless, value);
	if (text_after(word, "require_munge="))
		return parse_switch(&settings->require_munge, value);
	if (text_after(word, "attach="))
		return parse_switch(&settings->attach, value);
	if (text_after(word, "slurm_commands="))
		return parse_switch(&settings->slurm_commands, value);
	if (text_after(word, "ptrace="))
		return parse_switch(&settings->ptrace, value);
	if (text_after(word, "guest_keys="))
		return parse_switch(&settings->guest_keys, value);
	if (text_after(word, "partitions="))
		return parse_names(&settings->partitions, value);
	if (text_after(word, "sshd="))
		return parse_path(&settings->sshd, value);
	if (text_after(word, "sshd_config="))
		return parse_path(&settings->sshd_config, value);
	return "the settings are ports=, keyless=, require_munge=, attach=, slurm_commands=, ptrace=, guest_keys=, partitions=, sshd= and sshd_config=";
}

int settings_parse(struct settings *settings, int count, char *const *words, struct error *err)
{
	struct settings parsed = {
		.keyless = true,
		.attach = true,
		.slurm_commands = true,
		.ptrace = true,
		.guest_keys = true,
		.sshd = SSHD_PATH,
	};

	for (int i = 0; i < count; i++) {
		const char *remedy = parse_word(&parsed, words[i]);

		if (remedy)
			return error_set(err, "bad setting \"%.200s\" in plugstack.conf; %s",
					 words[i], remedy);
	}
	*settings = parsed;
	return 0;
}

bool settings_serve_partition(const struct settings *settings, const char *partition)
{
	for (const char *name = settings->partitions; name && *name;) {
		const size_t length = strcspn(name, ",");

		if (strlen(partition) == length && strncmp(name, partition, length) == 0)
			return true;
		name += length + (name[length] == ',');
	}
	return !settings->partitions;
}
