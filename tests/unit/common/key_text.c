#include "common/auth/key_text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <uchar.h>

#include "common/util/memory.h"
#include "tests/unit/unit.h"

/* These have the shape of keys, and made-up numbers. */
#define ED_HEAD "AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkK"
#define ED_TAIL "CwwNDg8QERITFBUWFxgZGhscHR4f"
#define RSA "AAAAB3NzaC1yc2EAAAADAQABAAAAB21vZHVsdXM="
#define RSA_NO_MODULUS "AAAAB3NzaC1yc2EAAAADAQAB"
#define SK "AAAAGnNrLXNzaC1lZDI1NTE5QG9wZW5zc2guY29tAAAABXBvaW50AAAABHNzaDo="
#define FUTURE "AAAAEmZ1dHVyZUBleGFtcGxlLm9yZwAAAANrZXk="
#define CERTIFICATE "AAAAIHNzaC1lZDI1NTE5LWNlcnQtdjAxQG9wZW5zc2guY29tAAAABW5vbmNl"

#define ED "ssh-ed25519 " ED_HEAD ED_TAIL
#define BOTH ED "\nssh-rsa " RSA "\n"
#define BOM "\xef\xbb\xbf"
#define BEGIN "---- BEGIN SSH2 PUBLIC KEY ----\r\n"
#define END "---- END SSH2 PUBLIC KEY ----\r\n"
#define OPTIONS "restrict,No-Pty,from=\"10.0.0.1,::1\",command=\"echo \\\"a b\\\" # c\""
#define SECRET "c2VjcmV0"
#define BYTES(text) text, sizeof(text) - 1

static void assert_cleaned(const char *bytes, size_t length, enum key_text_rule rule,
			   const char *expected)
{
	struct error err = { 0 };
	AUTO_FREE char *clean = key_text_clean(bytes, length, rule, &err);

	ck_assert_msg(clean, "refused: %s", err.text);
	ck_assert_pstr_eq(clean, expected);
}

static const struct {
	const char *text, *clean;
} good[] = {
	{ BOTH, BOTH },
	{ ED " alice@laptop\r\nssh-rsa " RSA "\r\n", BOTH },
	{ ED "\rssh-rsa " RSA " it's \"mine\r", BOTH },
	{ BOM ED "\n" BOM "ssh-rsa " RSA, BOTH },
	{ "\n \t\n# Zo\xeb\n  " ED " \n\n\t# ssh-rsa AAAA\nssh-rsa\t " RSA "\tZo\xc3\xab\n\n",
	  BOTH },
	{ BEGIN "Comment: \"a key\"\r\n" ED_HEAD "\r\n" ED_TAIL "\r\n" END "ssh-rsa " RSA, BOTH },
	{ ED "\n" BEGIN "Subject: a\\\nb\\\nc\nx-own: d\n\n" RSA "\n" END, BOTH },
	{ OPTIONS "  " ED " name", OPTIONS " " ED "\n" },
	{ "cert-authority,principals=\"a\" " ED, "cert-authority,principals=\"a\" " ED "\n" },
	{ "sk-ssh-ed25519@openssh.com " SK, "sk-ssh-ed25519@openssh.com " SK "\n" },
	{ "future@example.org " FUTURE, "future@example.org " FUTURE "\n" },
	{ ED " not my PRIVATE KEY", ED "\n" },
};

START_TEST(saved_file_gives_the_clean_text)
{
	assert_cleaned(good[_i].text, strlen(good[_i].text), KEY_TEXT_STRICT, good[_i].clean);
	assert_cleaned(good[_i].clean, strlen(good[_i].clean), KEY_TEXT_STRICT, good[_i].clean);
}
END_TEST

static const struct {
	bool big_endian, has_bom;
} encodings[] = { { false, false }, { false, true }, { true, false }, { true, true } };

START_TEST(utf16_gives_the_clean_text)
{
	/* One byte of U+4E0A is that of a newline. */
	static const char16_t text[] = u"\ufeff" ED " \u4e0a\U0001f511 x\r\nssh-rsa " RSA "\r\n";
	unsigned char bytes[sizeof(text)];
	size_t length = 0;

	for (const char16_t *unit = text + !encodings[_i].has_bom; *unit; unit++, length += 2) {
		bytes[length + encodings[_i].big_endian] = *unit & 0xff;
		bytes[length + !encodings[_i].big_endian] = *unit >> 8;
	}
	assert_cleaned((const char *)bytes, length, KEY_TEXT_STRICT, BOTH);
}
END_TEST

static const struct {
	const char *bytes;
	size_t length;
	const char *cause;
} bad[] = {
	{ BYTES(""), "holds no key" },
	{ BYTES(BOM "\r\n# " ED "\n"), "holds no key" },
	{ BYTES("-----BEGIN OPENSSH PRIVATE KEY-----\n" SECRET), "line 1: this is a private key" },
	{ BYTES(ED "\n-----BEGIN RSA PRIVATE KEY-----\n" SECRET), "line 2: this is a private key" },
	{ BYTES("---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n" SECRET), "a private key" },
	{ BYTES("PuTTY-User-Key-File-3: ssh-ed25519\r\n" SECRET), "Save public key" },
	{ BYTES("-----BEGIN PUBLIC KEY-----\n"), "ssh-keygen -i -m PKCS8" },
	{ BYTES("-----BEGIN RSA PUBLIC KEY-----\n"), "ssh-keygen -i -m PEM" },
	{ BYTES(ED "\r\n\r\r\n" SECRET), "line 4: this is not a public key" },
	{ BYTES(ED_HEAD ED_TAIL), "not a public key" },
	{ BYTES("restrict\n" ED), "line 1: this is not a public key" },
	{ BYTES("command=\"" SECRET " " ED), "not a public key" },
	{ BYTES("ssh-ed25519 " ED_HEAD "\n" ED_TAIL), "line 1: the key is cut short" },
	{ BYTES("ssh-ed25519\n" ED_HEAD ED_TAIL), "line 1: the key is cut short" },
	{ BYTES("ssh-ed25519 " ED_HEAD " " ED_TAIL), "cut short" },
	{ BYTES("ssh-ed25519 " SECRET), "damaged" },
	{ BYTES("ssh-rsa " RSA_NO_MODULUS), "cut short" },
	{ BYTES(ED "AAAA"), "damaged" },
	{ BYTES(ED "===="), "damaged" },
	{ BYTES("ssh-ed25519 " ED_HEAD "*" ED_TAIL), "damaged" },
	{ BYTES("\n" BEGIN ED_HEAD "\n" END), "line 2: the key is cut short" },
	{ BYTES(BEGIN ED_HEAD ED_TAIL "\n"), "down to its END line" },
	{ BYTES("ssh-rsa " ED_HEAD ED_TAIL), "put ssh-ed25519 and a space there" },
	{ BYTES("ssh-ed25519-cert-v01@openssh.com " CERTIFICATE), "this is a certificate" },
	{ BYTES(ED " alice@laptopssh-rsa " RSA), "two keys have run together" },
	{ BYTES("login.example.org " ED), "before the key's type" },
	{ BYTES("restrict,from=10.0.0.1 " ED), "before the key's type" },
	{ BYTES("no-restrict " ED), "before the key's type" },
	{ BYTES(ED "\n\xff\xfes\0s\0h\0"), "line 2: this is not text" },
	{ BYTES("\xff\xfes\0s"), "save it as UTF-8" },
};

START_TEST(bad_file_is_refused_and_not_quoted)
{
	struct error err;
	AUTO_FREE char *clean =
		key_text_clean(bad[_i].bytes, bad[_i].length, KEY_TEXT_STRICT, &err);

	ck_assert_ptr_null(clean);
	ASSERT_CONTAINS(err.text, bad[_i].cause);
	ck_assert_ptr_null(strstr(err.text, SECRET));
}
END_TEST

START_TEST(key_that_is_cut_anywhere_is_refused)
{
	static const char line[] = "ssh-rsa " RSA;

	for (size_t length = 0; length < strlen(line); length++) {
		struct error err;
		AUTO_FREE char *clean = key_text_clean(line, length, KEY_TEXT_STRICT, &err);

		ck_assert_msg(!clean, "took the first %zu bytes", length);
	}
}
END_TEST

START_TEST(lenient_rule_leaves_bad_lines_out)
{
	assert_cleaned(BYTES("junk\n" ED "\nssh-rsa AAAA\nfrom=x " ED "\nssh-rsa " RSA),
		       KEY_TEXT_LENIENT, BOTH);
	assert_cleaned(BYTES(""), KEY_TEXT_LENIENT, "");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, saved_file_gives_the_clean_text, good);
	ADD_TABLE(tests, utf16_gives_the_clean_text, encodings);
	ADD_TABLE(tests, bad_file_is_refused_and_not_quoted, bad);
	tcase_add_test(tests, key_that_is_cut_anywhere_is_refused);
	tcase_add_test(tests, lenient_rule_leaves_bad_lines_out);
}
