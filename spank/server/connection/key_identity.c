#include "key_identity.h"

#include <string.h>
#include <unistd.h>

#include "common/auth/key_file.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/worker.h"
#include "config.h"

#define HASH "SHA256:"

struct question {
	int key;
	const int *keys;
	struct key_identity answer;
};

/* NULL if the file holds no key. */
static char *describe(int file, char *option)
{
	struct fd_path path = fd_path(file);
	char *const argv[] = { SSH_KEYGEN_PATH, option, "-f", path.text, NULL };

	return child_output(argv, (char *const[]){ NULL }, &(struct error){ 0 });
}

static bool lists(int file, const char *fingerprint)
{
	AUTO_FREE char *fingerprints = describe(file, "-l");

	return fingerprints && strstr(fingerprints, fingerprint);
}

static char *fingerprint_at(const char *text)
{
	return memory_format("%.*s", (int)strcspn(text, " \n"), text);
}

static void identify(void *data)
{
	struct question *question = data;
	AUTO_FREE char *key = fd_read_all(question->key, KEY_FILE_MAX, NULL);
	const bool is_certificate = key && strstr(key, "-cert-");
	AUTO_FREE char *description = describe(question->key, is_certificate ? "-L" : "-l");
	const char *own = description ? strstr(description, HASH) : NULL;
	/* A certificate is let in by its authority's key, whose fingerprint comes second. */
	const char *listed = own && is_certificate ? strstr(own + 1, HASH) : own;

	if (!listed)
		return;

	AUTO_FREE char *fingerprint = fingerprint_at(own);
	AUTO_FREE char *wanted = fingerprint_at(listed);
	const int *keys = question->keys;
	const bool has_guests = pread(keys[KEYS_OF_GUESTS], &(char){ 0 }, 1, 0) == 1;
	const bool is_guests = has_guests && lists(keys[KEYS_OF_GUESTS], wanted) &&
			       !lists(keys[KEYS_OF_OWNER], wanted);
	struct key_identity *answer = &question->answer;

	text_copy(answer->fingerprint, sizeof(answer->fingerprint), fingerprint);
	text_copy(answer->whose, sizeof(answer->whose), is_guests ? "guest" : "owner");
}

/* In a worker, since ssh-keygen looks its user up, and a directory service may hang. */
struct key_identity key_identity_of(int key, const int keys[KEYS_OF_COUNT])
{
	struct question question = { .key = key, .keys = keys };

	worker_run(identify, &question, sizeof(question), clock_now() + LOCAL_PEER_MS);
	return question.answer;
}
