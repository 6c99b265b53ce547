#include "key_line.h"

#include <stdbool.h>
#include <string.h>

#include "key_blob.h"

#define BLANKS " \t"

/* sshd passes over a line with any other option, and tells nobody. */
static const char *const flags[] = {
	"agent-forwarding", "port-forwarding", "pty", "touch-required", "user-rc",
	"verify-required",  "X11-forwarding",
};
static const char *const other_options[] = {
	"cert-authority", "restrict",	   "command=",	  "environment=", "expiry-time=",
	"from=",	  "permitlisten=", "permitopen=", "principals=",  "tunnel=",
};

struct word {
	const char *text;
	size_t length;
};

/* Blanks between double quotes belong to the word. */
static struct word word_until(const char *text, const char *stops)
{
	const char *end = text;

	for (bool quoted = false; *end && (quoted || !strchr(stops, *end)); end++) {
		if (end[0] == '\\' && end[1] == '"')
			end++;
		else if (*end == '"')
			quoted = !quoted;
	}
	return (struct word){ text, (size_t)(end - text) };
}

static struct word word_after(struct word word)
{
	const char *text = word.text + word.length;

	text += strspn(text, BLANKS);
	return (struct word){ text, strcspn(text, BLANKS) };
}

static bool is_among(struct word word, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strlen(names[i]) == word.length &&
		    strncasecmp(word.text, names[i], word.length) == 0)
			return true;
	return false;
}

static bool is_option(struct word option)
{
	const char *equals = memchr(option.text, '=', option.length);
	const size_t negation = strncasecmp(option.text, "no-", 3) == 0 ? 3 : 0;

	if (equals) {
		if (equals[1] != '"' || option.text[option.length - 1] != '"')
			return false;
		option.length = (size_t)(equals + 1 - option.text);
	}
	return is_among(option, other_options, COUNT_OF(other_options)) ||
	       is_among((struct word){ option.text + negation, option.length - negation }, flags,
			COUNT_OF(flags));
}

static bool are_options(struct word options)
{
	for (const char *next = options.text; next < options.text + options.length;) {
		const struct word option = word_until(next, BLANKS ",");

		if (!is_option(option))
			return false;
		next += option.length + 1;
	}
	return true;
}

static bool is_key(struct word word)
{
	return key_blob_inspect(word.text, word.length, &(struct key_type){ "" });
}

static bool has_key_after(struct word word)
{
	do
		word = word_after(word);
	while (word.length > 0 && !is_key(word));
	return word.length > 0;
}

static int check_blob(struct word blob, struct key_type *type, struct error *err)
{
	if (!key_blob_inspect(blob.text, blob.length, type))
		return error_set(
			err,
			"the key is cut short, damaged or broken over lines; copy it again from its .pub file, whole");
	if (key_blob_is_certificate(type))
		return error_set(
			err,
			"this is a certificate; give the plain .pub file, or the authority's key after cert-authority");
	return 0;
}

static bool looks_like_type(struct word word)
{
	return strncmp(word.text, "ssh-", 4) == 0 || strncmp(word.text, "ecdsa-", 6) == 0 ||
	       strncmp(word.text, "sk-", 3) == 0;
}

int key_line_add(struct list *keys, const char *line, struct error *err)
{
	const struct word first = word_until(line, BLANKS);
	const bool has_options = !looks_like_type(first) && !is_key(word_after(first));
	const struct word name = has_options ? word_after(first) : first;
	const struct word blob = word_after(name);
	struct key_type type;

	if (!looks_like_type(name) && !is_key(blob))
		return error_set(
			err,
			"this is not a public key; give one a line, as in \"ssh-ed25519 AAAA... name\", and start notes with #");
	if (check_blob(blob, &type, err) < 0)
		return -1;
	if (strlen(type.name) != name.length || memcmp(type.name, name.text, name.length) != 0)
		return error_set(
			err, "the word before the key is not its type; put %s and a space there",
			type.name);
	if (has_options && !are_options(first))
		return error_set(
			err,
			"sshd does not know what stands before the key's type; remove it, or write options as in restrict,from=\"10.0.0.1\"");
	if (has_key_after(blob))
		return error_set(err, "two keys have run together; put each on a line of its own");
	list_add(keys, "%.*s%s%s %.*s\n", has_options ? (int)first.length : 0, first.text,
		 has_options ? " " : "", type.name, (int)blob.length, blob.text);
	return 0;
}

int key_line_add_blob(struct list *keys, const char *base64, struct error *err)
{
	struct key_type type;

	if (check_blob((struct word){ base64, strlen(base64) }, &type, err) < 0)
		return -1;
	list_add(keys, "%s %s\n", type.name, base64);
	return 0;
}
