#include "spank/job/container/containment.h"

#include "tests/unit/unit.h"

static const struct {
	const char *what;
	struct process_facts facts;
	enum containment place;
} rows[] = {
	{ "a plain task", { "python", .root = LOOK_HOSTS }, ON_HOST },
	{ "a step with the site's own mount namespace", { "bash", .root = LOOK_HOSTS }, ON_HOST },
	{ "a setuid program on the host", { "sudo", .root_mount = LOOK_HOSTS }, ON_HOST },
	{ "a setuid program in a container",
	  { "sudo", .root_mount = LOOK_OTHER },
	  CONTAINMENT_UNKNOWN },
	{ "what hidepid hides", { "", .root = LOOK_FAILED }, CONTAINMENT_UNKNOWN },
	{ "Pyxis, on a directory or squashfuse",
	  { "python", LOOK_OTHER, .program = LOOK_OTHER },
	  IN_CONTAINER },
	{ "Enroot, before it has changed root",
	  { "enroot-nsenter", .root = LOOK_HOSTS },
	  CONTAINMENT_UNKNOWN },
	{ "Enroot, before it execs",
	  { "enroot-switchro", LOOK_OTHER, .program = LOOK_HOSTS },
	  CONTAINMENT_UNKNOWN },
	{ "Apptainer's parent", { "starter", .root = LOOK_HOSTS }, CONTAINMENT_UNKNOWN },
	{ "setuid Apptainer's parent",
	  { "starter-suid", .root_mount = LOOK_HOSTS },
	  CONTAINMENT_UNKNOWN },
	{ "Apptainer's FUSE driver",
	  { "squashfuse_ll", LOOK_OTHER, .program = LOOK_HOSTS },
	  CONTAINMENT_UNKNOWN },
	{ "Apptainer's init, with a payload",
	  { "appinit", LOOK_OTHER, .program = LOOK_HOSTS },
	  CONTAINMENT_UNKNOWN },
	{ "an Apptainer instance with no program",
	  { "appinit", LOOK_OTHER, .program = LOOK_HOSTS, .is_idle_init = true },
	  IN_CONTAINER },
	{ "a Singularity one",
	  { "sinit", LOOK_OTHER, .program = LOOK_HOSTS, .is_idle_init = true },
	  IN_CONTAINER },
	{ "one whose init has any other name",
	  { "init", LOOK_OTHER, .program = LOOK_HOSTS, .is_idle_init = true },
	  IN_CONTAINER },
	{ "Charliecloud, before it execs",
	  { "ch-run", LOOK_OTHER, .program = LOOK_HOSTS },
	  CONTAINMENT_UNKNOWN },
	{ "Podman itself", { "podman", .root = LOOK_HOSTS }, CONTAINMENT_UNKNOWN },
	{ "Podman's pause process", { "catatonit", .root = LOOK_HOSTS }, ON_HOST },
	{ "Podman's payload", { "sleep", LOOK_OTHER, .program = LOOK_OTHER }, IN_CONTAINER },
	{ "Slurm's --container, by crun", { "crun", .root = LOOK_HOSTS }, CONTAINMENT_UNKNOWN },
	{ "or by runc",
	  { "runc:[2:INIT]", LOOK_OTHER, .program = LOOK_HOSTS },
	  CONTAINMENT_UNKNOWN },
	{ "runc, which waits to be told to start",
	  { "runc:[2:INIT]", LOOK_OTHER, .program = LOOK_HOSTS, .is_idle_init = true },
	  CONTAINMENT_UNKNOWN },
	{ "Docker, whose container is outside the job",
	  { "docker", .root = LOOK_HOSTS },
	  CONTAINMENT_UNKNOWN },
	{ "a program that cannot be looked at",
	  { "python", .root = LOOK_OTHER },
	  CONTAINMENT_UNKNOWN },
};

START_TEST(each_runtime_is_placed)
{
	ck_assert_msg(containment_of(&rows[_i].facts) == rows[_i].place, "%s", rows[_i].what);
}
END_TEST

static const enum look looks[] = { LOOK_FAILED, LOOK_HOSTS, LOOK_OTHER };

START_TEST(failed_look_is_never_the_host)
{
	const struct process_facts facts = { "python", LOOK_FAILED, LOOK_FAILED, looks[_i], true };

	ck_assert_int_eq(containment_of(&facts), CONTAINMENT_UNKNOWN);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, each_runtime_is_placed, rows);
	ADD_TABLE(tests, failed_look_is_never_the_host, looks);
}
