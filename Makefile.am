AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(CHECK_CFLAGS) \
	-DBINDIR='"$(bindir)"' -DPKGLIBEXECDIR='"$(pkglibexecdir)"'

# A guest runs in other people's processes or images, and so never has a sanitizer.
guest_cflags = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wno-format-nonliteral -fPIC -fvisibility=hidden -ffunction-sections -pthread \
	$(HARDEN)
AM_CFLAGS = $(guest_cflags) $(SANITIZE)

link_flags = -Wl,--gc-sections,--as-needed,-z,relro,-z,now,-z,noexecstack
program_flags = $(link_flags) -pie
# Modules are built as programs, so that they need no libtool.
module_flags = $(link_flags) -shared

# All but the mains are in libraries, which the tests link too.
noinst_LIBRARIES = libcommon.a libguest.a libserver.a libresolve.a

# Shared code.

common_sources = \
	common/auth/credential.c common/auth/credential.h \
	common/auth/dial.c common/auth/dial.h \
	common/auth/hello.c common/auth/hello.h \
	common/auth/host_key.c common/auth/host_key.h \
	common/auth/key_blob.c common/auth/key_blob.h \
	common/auth/key_file.c common/auth/key_file.h \
	common/auth/key_line.c common/auth/key_line.h \
	common/auth/key_text.c common/auth/key_text.h \
	common/auth/owner.c common/auth/owner.h \
	common/launcher/launcher.c common/launcher/launcher.h \
	common/launcher/request.h \
	common/launcher/slurmd_check.c common/launcher/slurmd_check.h \
	common/launcher/srun_command.c common/launcher/srun_command.h \
	common/launcher/srun_parent.c common/launcher/srun_parent.h \
	common/launcher/step_budget.c common/launcher/step_budget.h \
	common/proto/attach.h \
	common/proto/container_note.h \
	common/proto/exec.h \
	common/proto/hold.h \
	common/proto/launch.c common/proto/launch.h \
	common/proto/lend.h \
	common/proto/lend_client.c common/proto/lend_client.h \
	common/proto/node.h \
	common/proto/resolver.c common/proto/resolver.h \
	common/proto/runner.h \
	common/proto/target.c common/proto/target.h \
	common/proto/tunnel.h \
	common/site/plugstack.c common/site/plugstack.h \
	common/site/site.c common/site/site.h \
	common/slurm/cluster.c common/slurm/cluster.h \
	common/slurm/cluster_nodes.c common/slurm/cluster_nodes.h \
	common/slurm/command.c common/slurm/command.h \
	common/slurm/comment_tag.c common/slurm/comment_tag.h \
	common/slurm/complaint.c common/slurm/complaint.h \
	common/slurm/gpus.c common/slurm/gpus.h \
	common/slurm/gres.c common/slurm/gres.h \
	common/slurm/guard.c common/slurm/guard.h \
	common/slurm/intent.c common/slurm/intent.h \
	common/slurm/job.c common/slurm/job.h \
	common/slurm/job_news.c common/slurm/job_news.h \
	common/slurm/place_option.c common/slurm/place_option.h \
	common/slurm/script_variables.c common/slurm/script_variables.h \
	common/slurm/settings.c common/slurm/settings.h \
	common/slurm/signs.c common/slurm/signs.h \
	common/slurm/slurmd.c common/slurm/slurmd.h \
	common/slurm/step.c common/slurm/step.h \
	common/slurm/step_count.c common/slurm/step_count.h \
	common/stream/line.c common/stream/line.h \
	common/stream/mux.c common/stream/mux.h \
	common/stream/relay.c common/stream/relay.h \
	common/util/child.c common/util/child.h \
	common/util/clock.c common/util/clock.h \
	common/util/duration.c common/util/duration.h \
	common/util/encoding.c common/util/encoding.h \
	common/util/error.c common/util/error.h \
	common/util/fd.c common/util/fd.h \
	common/util/list.c common/util/list.h \
	common/util/local.c common/util/local.h \
	common/util/memory.c common/util/memory.h \
	common/util/search.c common/util/search.h \
	common/util/stand_in.c common/util/stand_in.h \
	common/util/tcp.c common/util/tcp.h \
	common/util/text.c common/util/text.h \
	common/util/time_left.c common/util/time_left.h \
	common/util/timeouts.h \
	common/util/variables.c common/util/variables.h \
	common/util/words.c common/util/words.h \
	common/util/worker.c common/util/worker.h \
	common/variables/job_variables.c common/variables/job_variables.h \
	spank/session/accounts.c spank/session/accounts.h \
	spank/session/environment.c spank/session/environment.h \
	spank/session/land.c spank/session/land.h \
	spank/session/namespaces.c spank/session/namespaces.h \
	spank/session/oom.c spank/session/oom.h \
	spank/session/seccomp.c spank/session/seccomp.h \
	spank/session/session_directory.c spank/session/session_directory.h
libcommon_a_SOURCES = $(common_sources)
libguest_a_SOURCES = $(common_sources)
libguest_a_CFLAGS = $(guest_cflags)

# The SPANK plugin. It links no library of ours, so this list is all that Slurm loads.

plugindir = $(libdir)/slurm
plugin_PROGRAMS = spank_devssh.so
spank_devssh_so_SOURCES = \
	spank/plugin/launch.c spank/plugin/launch.h \
	spank/plugin/request.c spank/plugin/request.h \
	spank/plugin/spank.c \
	spank/plugin/task_end.c spank/plugin/task_end.h \
	spank/plugin/task_hold.c spank/plugin/task_hold.h \
	common/proto/launch.c common/proto/resolver.c common/slurm/settings.c \
	common/util/child.c common/util/clock.c common/util/duration.c common/util/error.c \
	common/util/fd.c common/util/list.c common/util/memory.c common/util/text.c
spank_devssh_so_CFLAGS = $(guest_cflags)
spank_devssh_so_LDFLAGS = $(module_flags)
spank_devssh_so_LDADD =

# The server.

pkglibexec_PROGRAMS = devsshd
devsshd_SOURCES = spank/server/main.c
devsshd_LDFLAGS = $(program_flags)
devsshd_LDADD = libserver.a libcommon.a $(SLURM_LIBS) $(MUNGE_LIBS)
libserver_a_SOURCES = \
	spank/job/choose_target.c spank/job/choose_target.h \
	spank/job/debugger.c spank/job/debugger.h \
	spank/job/inspect.c spank/job/inspect.h \
	spank/job/container/containment.c spank/job/container/containment.h \
	spank/job/container/evidence.c spank/job/container/evidence.h \
	spank/job/container/facts.c spank/job/container/facts.h \
	spank/job/container/find.c spank/job/container/find.h \
	spank/job/container/home.c spank/job/container/home.h \
	spank/job/gpus/binding.c spank/job/gpus/binding.h \
	spank/job/gpus/device_files.c spank/job/gpus/device_files.h \
	spank/job/gpus/gpus.c spank/job/gpus/gpus.h \
	spank/job/gpus/visible.c spank/job/gpus/visible.h \
	spank/job/process/cgroup.c spank/job/process/cgroup.h \
	spank/job/process/children.c spank/job/process/children.h \
	spank/job/process/files.c spank/job/process/files.h \
	spank/job/process/job_context.h \
	spank/job/process/job_processes.c spank/job/process/job_processes.h \
	spank/job/process/mounts.c spank/job/process/mounts.h \
	spank/job/process/own_program.c spank/job/process/own_program.h \
	spank/job/process/processes.c spank/job/process/processes.h \
	spank/job/process/programs.c spank/job/process/programs.h \
	spank/job/process/server_question.c spank/job/process/server_question.h \
	spank/job/process/snapshot.c spank/job/process/snapshot.h \
	spank/job/ranks/held.c spank/job/ranks/held.h \
	spank/job/ranks/launchers.c spank/job/ranks/launchers.h \
	spank/job/ranks/program_search.c spank/job/ranks/program_search.h \
	spank/job/ranks/rank_choice.c spank/job/ranks/rank_choice.h \
	spank/job/ranks/ranks.c spank/job/ranks/ranks.h \
	spank/job/ranks/running_program.c spank/job/ranks/running_program.h \
	spank/job/ranks/wrapper.c spank/job/ranks/wrapper.h \
	spank/job/usage/idle_answer.h \
	spank/job/usage/tcp_traffic.c spank/job/usage/tcp_traffic.h \
	spank/job/usage/usage.c spank/job/usage/usage.h \
	spank/job/usage/work_meter.c spank/job/usage/work_meter.h \
	spank/node/frames.c spank/node/frames.h \
	spank/server/arguments.c spank/server/arguments.h \
	spank/server/loop.c spank/server/loop.h \
	spank/server/base/journal.c spank/server/base/journal.h \
	spank/server/base/log.c spank/server/base/log.h \
	spank/server/base/log_queue.c spank/server/base/log_queue.h \
	spank/server/base/refusals.c spank/server/base/refusals.h \
	spank/server/base/server.h \
	spank/server/connection/client.h \
	spank/server/connection/key_identity.c spank/server/connection/key_identity.h \
	spank/server/connection/keys.c spank/server/connection/keys.h \
	spank/server/connection/landing.c spank/server/connection/landing.h \
	spank/server/connection/presence.c spank/server/connection/presence.h \
	spank/server/connection/questions.c spank/server/connection/questions.h \
	spank/server/connection/runner_choice.c spank/server/connection/runner_choice.h \
	spank/server/connection/session_step.c spank/server/connection/session_step.h \
	spank/server/connection/sessions.c spank/server/connection/sessions.h \
	spank/server/connection/sshd.c spank/server/connection/sshd.h \
	spank/server/connection/sshd_options.c spank/server/connection/sshd_options.h \
	spank/server/connection/supervisor.c spank/server/connection/supervisor.h \
	spank/server/connection/time_limit.c spank/server/connection/time_limit.h \
	spank/server/lifecycle/end_notice.c spank/server/lifecycle/end_notice.h \
	spank/server/lifecycle/hold_timer.c spank/server/lifecycle/hold_timer.h \
	spank/server/lifecycle/idle.c spank/server/lifecycle/idle.h \
	spank/server/lifecycle/idle_watch.c spank/server/lifecycle/idle_watch.h \
	spank/server/lifecycle/other_nodes.c spank/server/lifecycle/other_nodes.h \
	spank/server/lifecycle/other_servers.c spank/server/lifecycle/other_servers.h \
	spank/server/lifecycle/publish.c spank/server/lifecycle/publish.h \
	spank/server/lifecycle/run_clock.c spank/server/lifecycle/run_clock.h \
	spank/server/lifecycle/startup.c spank/server/lifecycle/startup.h \
	spank/server/lifecycle/task.c spank/server/lifecycle/task.h \
	spank/server/preauth/admission.c spank/server/preauth/admission.h \
	spank/server/preauth/hello_server.c spank/server/preauth/hello_server.h \
	spank/server/preauth/munge_check.c spank/server/preauth/munge_check.h \
	spank/server/preauth/waiting.c spank/server/preauth/waiting.h \
	spank/session/runner/batch_script.c spank/session/runner/batch_script.h \
	spank/session/runner/copy_tool.c spank/session/runner/copy_tool.h \
	spank/session/runner/request.h \
	spank/session/runner/run.c spank/session/runner/run.h \
	spank/session/runner/runner.c spank/session/runner/runner.h \
	spank/session/runner/shell_command.c spank/session/runner/shell_command.h \
	spank/session/runner/slurm_tool.c spank/session/runner/slurm_tool.h

# The library that moves sshd into the container.

pkglibexec_PROGRAMS += libdevssh-enter.so
libdevssh_enter_so_SOURCES = \
	spank/session/library/agent.c spank/session/library/agent.h \
	spank/session/library/command.c spank/session/library/command.h \
	spank/session/library/entry.c spank/session/library/entry.h \
	spank/session/library/forwards.c spank/session/library/forwards.h \
	spank/session/library/greeting.c spank/session/library/greeting.h \
	spank/session/library/identity.c \
	spank/session/library/pam.c spank/session/library/pam.h \
	spank/session/library/session.c \
	spank/session/library/shell.c spank/session/library/shell.h \
	spank/session/library/shell_hooks.c spank/session/library/shell_hooks.h \
	spank/session/library/socket_owner.c spank/session/library/socket_owner.h \
	spank/session/library/tmux.c spank/session/library/tmux.h \
	spank/session/library/tools.c spank/session/library/tools.h
libdevssh_enter_so_CFLAGS = $(guest_cflags)
libdevssh_enter_so_LDFLAGS = $(module_flags) -Wl,-z,defs
libdevssh_enter_so_LDADD = libguest.a

# The task of every step that devssh starts.

pkglibexec_PROGRAMS += devssh-node
devssh_node_SOURCES = \
	spank/node/exec.c spank/node/exec.h \
	spank/node/idle.c spank/node/idle.h \
	spank/node/main.c \
	spank/node/rank_command.c spank/node/rank_command.h \
	spank/node/report.c spank/node/report.h \
	spank/node/serve.c spank/node/serve.h \
	spank/node/sessions.c spank/node/sessions.h \
	spank/node/stacks.c spank/node/stacks.h \
	spank/node/step_task.c spank/node/step_task.h \
	spank/node/survey.c spank/node/survey.h \
	spank/node/tracer.c spank/node/tracer.h \
	spank/node/tunnel.c spank/node/tunnel.h \
	spank/node/verb.h
devssh_node_LDFLAGS = $(program_flags)
devssh_node_LDADD = libserver.a libcommon.a $(SLURM_LIBS) $(MUNGE_LIBS)

# What stands in for a task under --devssh-hold.

pkglibexec_PROGRAMS += devssh-hold
devssh_hold_SOURCES = \
	spank/hold/main.c \
	spank/hold/pmix_port.c spank/hold/pmix_port.h \
	spank/hold/pmix_relay.c spank/hold/pmix_relay.h
devssh_hold_CFLAGS = $(guest_cflags)
devssh_hold_LDFLAGS = $(program_flags)
devssh_hold_LDADD = libguest.a

# What sessions borrow from the host. spank/session/runner/run.c lists the same programs.

lenddir = $(pkglibexecdir)/lend
hooksdir = $(lenddir)/shell
dist_hooks_DATA = spank/lend/env.bash spank/lend/env.fish spank/lend/env.sh spank/lend/env.zsh
hooks_PROGRAMS = devssh-shell
devssh_shell_SOURCES = spank/lend/shell.c \
	spank/lend/bash_options.c spank/lend/bash_options.h \
	spank/lend/restore.c spank/lend/restore.h
devssh_shell_CFLAGS = $(guest_cflags)
devssh_shell_LDFLAGS = $(link_flags) $(STATIC)
devssh_shell_LDADD = libguest.a

# Each is LINK:TARGET.
lend_links = shell/bash:devssh-shell shell/fish:devssh-shell shell/.zshenv:env.zsh \
	shell/.zprofile:env.zsh shell/.zshrc:env.zsh shell/.zlogin:env.zsh shell/.zlogout:env.zsh

if LENDING
lend_PROGRAMS = devssh-lend
devssh_lend_SOURCES = spank/lend/main.c
devssh_lend_CFLAGS = $(guest_cflags)
devssh_lend_LDFLAGS = $(link_flags) $(STATIC)
devssh_lend_LDADD = libguest.a
lent = copy/scp copy/rsync tmux/tmux slurm/sbatch slurm/squeue slurm/scancel slurm/sinfo \
	slurm/sacct slurm/scontrol slurm/srun slurm/devssh slurm/devssh-resolve
lend_links += $(lent:=:../devssh-lend)
endif

install-data-hook:
	cd '$(DESTDIR)$(lenddir)' && for pair in $(lend_links); do link=$${pair%:*} && \
		$(MKDIR_P) "$${link%/*}" && chmod 755 "$${link%/*}" && rm -f "$$link" && \
		$(LN_S) "$${pair#*:}" "$$link" || exit; \
	done

uninstall-hook:
	for pair in $(lend_links); do rm -f '$(DESTDIR)$(lenddir)'/"$${pair%:*}"; done

# The commands of the login node.

bin_PROGRAMS = devssh devssh-resolve
devssh_SOURCES = helper/devssh.c
devssh_LDFLAGS = $(program_flags)
devssh_LDADD = $(devssh_resolve_LDADD)
devssh_resolve_SOURCES = helper/main.c
devssh_resolve_LDFLAGS = $(program_flags)
devssh_resolve_LDADD = libresolve.a libcommon.a $(SLURM_LIBS) $(MUNGE_LIBS)
libresolve_a_SOURCES = \
	helper/command_table.c helper/command_table.h \
	helper/options.c helper/options.h \
	helper/run.c helper/run.h \
	helper/base/ciphers.h \
	helper/base/program.c helper/base/program.h \
	helper/base/progress.c helper/base/progress.h \
	helper/base/running.c helper/base/running.h \
	helper/base/status.h \
	helper/base/table.c helper/base/table.h \
	helper/commands/check.c helper/commands/check.h \
	helper/commands/check_job.c helper/commands/check_job.h \
	helper/commands/check_login.c helper/commands/check_login.h \
	helper/commands/check_site.c helper/commands/check_site.h \
	helper/commands/client_variables.c helper/commands/client_variables.h \
	helper/commands/connect.c helper/commands/connect.h \
	helper/commands/ending.c helper/commands/ending.h \
	helper/commands/exec_all.c helper/commands/exec_all.h \
	helper/commands/invocation.c helper/commands/invocation.h \
	helper/commands/list.c helper/commands/list.h \
	helper/commands/list_format.c helper/commands/list_format.h \
	helper/commands/log.c helper/commands/log.h \
	helper/commands/place_wait.c helper/commands/place_wait.h \
	helper/commands/ps.c helper/commands/ps.h \
	helper/commands/shell.c helper/commands/shell.h \
	helper/commands/stack_groups.c helper/commands/stack_groups.h \
	helper/commands/stacks.c helper/commands/stacks.h \
	helper/connect/census.c helper/connect/census.h \
	helper/connect/daemon.c helper/connect/daemon.h \
	helper/connect/endpoint.c helper/connect/endpoint.h \
	helper/connect/fan_out.c helper/connect/fan_out.h \
	helper/connect/pass_fd.c helper/connect/pass_fd.h \
	helper/connect/rank.c helper/connect/rank.h \
	helper/connect/rank_output.c helper/connect/rank_output.h \
	helper/connect/route.c helper/connect/route.h \
	helper/connect/ssh_client.c helper/connect/ssh_client.h \
	helper/connect/step_daemon.c helper/connect/step_daemon.h \
	helper/connect/tunnel.c helper/connect/tunnel.h \
	helper/find/choice.c helper/find/choice.h \
	helper/find/cluster_choice.c helper/find/cluster_choice.h \
	helper/find/destination.c helper/find/destination.h \
	helper/find/lookup.c helper/find/lookup.h \
	helper/find/output_path.c helper/find/output_path.h \
	helper/find/places.c helper/find/places.h \
	helper/find/rank_step.c helper/find/rank_step.h \
	helper/find/salloc.c helper/find/salloc.h \
	helper/find/specifier.c helper/find/specifier.h \
	helper/find/wait.c helper/find/wait.h \
	helper/setup/script.c helper/setup/script.h \
	helper/setup/setup.c helper/setup/setup.h \
	helper/setup/stanza.c helper/setup/stanza.h \
	helper/setup/templates.h \
	helper/submit/attempts.c helper/submit/attempts.h \
	helper/submit/directives.c helper/submit/directives.h \
	helper/submit/saved_scripts.c helper/submit/saved_scripts.h \
	helper/submit/script_file.c helper/submit/script_file.h \
	helper/submit/submit.c helper/submit/submit.h

# The scripts for a laptop become strings, less the lines that speak to shellcheck.
laptop_scripts = helper/setup/install.ps1 helper/setup/install.sh helper/setup/first_hop.sh \
	helper/setup/host_names.awk
nodist_libresolve_a_SOURCES = laptop_scripts.c

laptop_scripts.c: $(laptop_scripts) Makefile
	$(AM_V_GEN)for script in $(laptop_scripts); do \
		echo "const char template_$$(basename $$script | tr . _)[] =" && \
		$(SED) -e '/^. shellcheck /d' -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/' $(srcdir)/$$script && \
		echo ';' || exit; \
	done >$@.new && mv $@.new $@

# Configuration, documentation and packaging.

pkgdata_DATA = conf/devssh.conf
completiondir = $(datadir)/bash-completion/completions
completion_DATA = conf/devssh conf/devssh-resolve
CLEANFILES = $(pkgdata_DATA) $(completion_DATA) laptop_scripts.c
dist_man_MANS = man/devssh.1 man/devssh-resolve.1 man/spank_devssh.8
EXTRA_DIST = README.md CHANGELOG.md SECURITY.md conf/devssh.conf.in conf/devssh.bash-completion \
	conf/slurm-release debian docs rpm $(laptop_scripts)

conf/devssh.conf: conf/devssh.conf.in Makefile
	$(AM_V_GEN)$(MKDIR_P) conf && $(SED) 's|@PLUGINDIR[@]|$(plugindir)|' $< >$@

# bash-completion loads the file that bears the command's name.
conf/devssh conf/devssh-resolve: conf/devssh.bash-completion
	$(AM_V_GEN)$(MKDIR_P) conf && cp -f $< $@

# Tests. A unit test or a fuzz target is one file of its name, and links with LDADD.

EXTRA_DIST += tests/bench tests/build tests/cluster tests/conda tests/demo tests/fuzz/fuzz.h \
	tests/fuzz/run tests/fuzz/seeds tests/images tests/install-packages tests/integration \
	tests/lib tests/lint tests/lint-layout tests/old-glibc tests/packages tests/packaging \
	tests/releases tests/run tests/sanitize tests/vm

check_PROGRAMS = tests/spank_container.so
tests_spank_container_so_SOURCES = \
	tests/container-plugin/container.h \
	tests/container-plugin/namespaces.c \
	tests/container-plugin/rootfs.c \
	tests/container-plugin/spank.c
tests_spank_container_so_CFLAGS = $(guest_cflags) -fvisibility=default
tests_spank_container_so_LDFLAGS = -shared
tests_spank_container_so_LDADD =

if SANITIZERS
devsshd_SOURCES += tests/sanitizer_options.c
devssh_node_SOURCES += tests/sanitizer_options.c
devssh_SOURCES += tests/sanitizer_options.c
devssh_resolve_SOURCES += tests/sanitizer_options.c
endif

tested_libs = libserver.a libresolve.a libcommon.a $(SLURM_LIBS) $(MUNGE_LIBS)

if FUZZERS
AM_LDFLAGS = $(program_flags) -fsanitize=fuzzer
LDADD = $(tested_libs)
noinst_PROGRAMS = \
	tests/fuzz/hello tests/fuzz/key_text tests/fuzz/host_command tests/fuzz/comment_tag \
	tests/fuzz/settings tests/fuzz/specifier
else
if HAVE_CHECK
AM_LDFLAGS = $(program_flags)
LDADD = tests/libunit.a $(tested_libs) $(CHECK_LIBS)
check_LIBRARIES = tests/libunit.a
tests_libunit_a_SOURCES = tests/unit/main.c tests/unit/unit.h tests/unit/server/clients.h
unit_tests = \
	tests/unit/common/comment_tag \
	tests/unit/common/duration \
	tests/unit/common/hello \
	tests/unit/common/key_file \
	tests/unit/common/key_text \
	tests/unit/common/launcher \
	tests/unit/common/list \
	tests/unit/common/settings \
	tests/unit/common/signs \
	tests/unit/common/srun_command \
	tests/unit/common/step \
	tests/unit/common/text \
	tests/unit/common/worker \
	tests/unit/gpus/binding \
	tests/unit/gpus/device_files \
	tests/unit/gpus/visible \
	tests/unit/helper/choice \
	tests/unit/helper/cluster_choice \
	tests/unit/helper/dial \
	tests/unit/helper/census \
	tests/unit/helper/directives \
	tests/unit/helper/list_format \
	tests/unit/helper/mux \
	tests/unit/helper/output_path \
	tests/unit/helper/places \
	tests/unit/helper/plugstack \
	tests/unit/helper/resolve_options \
	tests/unit/helper/specifier \
	tests/unit/helper/stack_groups \
	tests/unit/helper/stanza \
	tests/unit/job/accounts \
	tests/unit/job/choose_target \
	tests/unit/job/containment \
	tests/unit/job/files \
	tests/unit/job/proc_files \
	tests/unit/job/frames \
	tests/unit/job/processes \
	tests/unit/job/rank_choice \
	tests/unit/job/work_meter \
	tests/unit/job/wrapper \
	tests/unit/server/admission \
	tests/unit/server/refusals \
	tests/unit/server/waiting
check_PROGRAMS += $(unit_tests)
TESTS = $(unit_tests)
else
check-local:
	@echo "The unit tests need libcheck; install it, and run configure again." >&2; exit 1
endif
endif
