#!/usr/bin/env bats
# A job is the same with devssh as without. Each test runs one program in many jobs at once: with
# no option and with each, with and without a session. docs/jobs.md lists what may differ.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers

WORK=/home/alice/compare
OPTIONS=('' --devssh "--devssh-keys=$WORK/key.pub" --devssh-idle=1h --devssh-hold=1s)
# All of one node's CPUs, or each job would be bound to others.
PLACE=(--nodelist=node1 --ntasks=1 --cpus-per-task=2)

setup_file() {
	as_alice mkdir "$WORK"
	as_alice ssh-keygen -q -t ecdsa -N '' -f "$WORK/key"
	as_alice devssh-resolve --known-hosts >/dev/null
}

setup() {
	as_alice mkfifo "$WORK/gate"
	after_test rm -f "$WORK"/{gate,program,*.out,*.err}
	exec {gate}<>"$WORK/gate"
	jobs=() forms=() options=() visited=() visitors=() followers=()
}

# program PERL: what the jobs run. It is Perl, since a shell changes its own signal masks.
program() {
	install --owner=alice /dev/stdin "$WORK/program" <<-'PERL'
		#!/usr/bin/perl
		use POSIX;
		$| = 1;
		sub lines { open(my $file, '<', $_[0]) or die "$_[0]: $!"; <$file> }
		sub look {
			print "$_=$ENV{$_}\n" for sort keys %ENV;
			print "is Slurm's task: ", $ENV{SLURM_TASK_PID} == $$ ? "yes\n" : "no\n";
			print "has children: ", waitpid(-1, WNOHANG) < 0 ? "no\n" : "yes\n";
			for my $fd (grep { -l "/proc/self/fd/$_" } map { s|.*/||r } glob '/proc/self/fd/*') {
				print "fd $fd ", readlink("/proc/self/fd/$fd"), ' ', grep /^flags/, lines "/proc/self/fdinfo/$fd";
			}
			print grep /^(Sig[PBIC]|ShdPnd|Umask|TracerPid|[UG]id|Groups|Cap|NoNewPrivs|Seccomp|Cpus_allowed)/,
				lines '/proc/self/status';
			print lines '/proc/self/limits';
			print 'nice ', getpriority(0, 0), ' in ', getcwd, ' oom_score_adj ', lines '/proc/self/oom_score_adj';
		}
		sub report { sigaction($_, POSIX::SigAction->new(sub { print "got $_[0]\n" })) for @_ }
		sub gate {
			open(my $gate, '<', '/home/alice/compare/gate') or die "gate: $!";
			print 'waiting in run ', $ENV{SLURM_RESTART_COUNT} // 0, "\n";
			1 until sysread $gate, my $byte, 1;
		}
		look;
		exit if "@ARGV" eq 'look';
	PERL
	echo "$1" >>"$WORK/program"
}

batch() {
	as_alice sbatch --parsable "${PLACE[@]}" --requeue --open-mode=append \
		--output="$WORK/%j.out" --error="$WORK/%j.err" "$@"
}

# The forms of a job. Each takes the option, if there is one, and prints the job's id.
as_script() {
	batch "$@" "$WORK/program" "$@"
}

as_step() {
	batch --wrap "srun $* $WORK/program; status=\$?; echo srun: \$status; exit \$status"
}

in_container() {
	as_step --container-image="$DEBIAN" --container-mounts="$WORK:$WORK" "$@"
}

under_salloc() {
	local name=salloc-${#jobs[@]}

	background "$name" as_alice salloc "${PLACE[@]}" "$@" sh -c 'echo "id $SLURM_JOB_ID"
		exec >"$0/$SLURM_JOB_ID.out" 2>"$0/$SLURM_JOB_ID.err"
		for status in 0 0 5 0 0; do srun sh -c "exit $status"; echo "srun: $?"; done
		srun "$0/program"' "$WORK"
	eventually has_printed "$name" 'id '
	sed -n 's/^id //p' "$BATS_TEST_TMPDIR/$name.out"
}

# follow: gives each job one that depends on its success.
follow() {
	local job

	for job in "${jobs[@]}"; do
		followers[job]=$(submit --dependency="afterok:$job" --kill-on-invalid-dep=yes --wrap true)
	done
}

# start FORM...: every variant of each. The first of a form has neither an option nor a session.
start() {
	local form option session

	for form; do
		for option in "${OPTIONS[@]}"; do
			for session in '' 'with a session'; do
				jobs+=("$("$form" ${option:+"$option"})")
				forms+=("$form") options+=("$option") visited+=("$session")
			done
		done
	done
	follow
	visit 0
}

all_have_printed() {
	local job

	for job in "${jobs[@]}"; do
		eventually grep -qxF "$1" "$WORK/$job.out"
	done
}

# visit RUN: once the programs wait at the gate, and their servers are up, opens the sessions.
visit() {
	local i

	all_have_printed "waiting in run $1"
	for i in "${!jobs[@]}"; do
		[[ -z ${options[i]} ]] || eventually is_ready "${jobs[i]}" $(($1 + 1))
		[[ -n ${visited[i]} ]] || continue
		background "visitor-$i-$1" ssh_from_login "${jobs[i]}" 'echo arrived; exec sleep 3600'
		visitors[i]=$!
	done
	for i in "${!visitors[@]}"; do
		eventually has_printed "visitor-$i-$1" arrived
	done
}

# is_ready JOB TIMES
is_ready() {
	(($(grep -c '^devssh: .* is ready' "$WORK/$1.err") >= $2))
}

sessions_are_open() {
	local i

	for i in "${!visitors[@]}"; do
		[[ ! -e $BATS_TEST_TMPDIR/visitor-$i-0.status ]] || fail "the session has ended: $(label "$i")"
	done
}

open_gate() {
	printf '%.0s\n' "${jobs[@]}" >&"$gate"
}

# signal SCANCEL_OPTION NUMBER:NAME...
signal() {
	local signal

	for signal in "${@:2}"; do
		as_alice scancel ${1:+"$1"} --signal="${signal%:*}" "${jobs[@]}"
		all_have_printed "got ${signal#*:}"
	done
}

# control WORD...: scontrol, with all the jobs' ids in place of ALL.
control() {
	local IFS=,

	on login root scontrol "${@/ALL/${jobs[*]}}"
}

all_are() {
	local IFS=,

	assert_equal "$(job_field "${jobs[*]}" %T | sort -u)" "$1"
}

# A session keeps a held job open, so its user leaves.
all_have_ended() {
	local i

	for i in "${!visitors[@]}"; do
		if grep -q '^devssh: .*holding job' "$WORK/${jobs[i]}.err"; then
			end_tree "${visitors[i]}"
			unset 'visitors[i]'
		fi
	done
	assert_prints '' on login root squeue --noheader
}

label() {
	echo "${forms[$1]} ${options[$1]:-without devssh} ${visited[$1]}"
}

# outcome JOB: all that must be equal, less what differs between any two jobs.
outcome() {
	{
		on login root scontrol --details show job "$1" | grep -oE '\b(JobState|Restarts|(Derived)?ExitCode)=\S+'
		echo "afterok: $(job_field "${followers[$1]}" %T)"
		cat "$WORK/$1.out"
		# With or without devssh, srun may come before the controller has heard of the last step's end.
		sed -E '/^devssh: /d; /^srun: (Job [0-9]+ step creation|Step created for) /d; /^slurmstepd/d; s/^/stderr: /' "$WORK/$1.err"
		# Each step has a slurmstepd of its own, and they write in any order.
		# Step 0's notice that it is cancelled goes through srun, which the same scancel may have killed.
		sed -n "/ STEP $1\.0 ON .* CANCELLED /d; s/^slurmstepd/stderr: &/p" "$WORK/$1.err" | sort
	} | sed -E "s/(JOB_?ID=|JOB |STEP |StepId=|compare\/|\/job0*)$1\b/\1ID/g
		s/^(SLURM_TASK_PID|SLURM_\w+_PORT|SLURM_JOB_(START|END)_TIME)=[0-9]+$/\1=N/
		s/(pipe|socket):\[[0-9]+\]/\1/
		s/ AT [-0-9T:.]+/ AT TIME/"
}

# all_end_alike LINE...: each job's outcome is that of its form's first, which has these lines.
all_end_alike() {
	local i line first plain differing=0

	PATIENCE=60 eventually all_have_ended
	for i in "${!jobs[@]}"; do
		if [[ -z ${options[i]}${visited[i]} ]]; then
			first=$i plain=$(outcome "${jobs[i]}")
			for line in "is Slurm's task: yes" "$@"; do
				assert_contains $'\n'"$plain"$'\n' $'\n'"$line"$'\n'
			done
		else
			diff --unified=1 --label "$(label "$first")" --label "$(label "$i")" \
				- <(outcome "${jobs[i]}") <<<"$plain" || differing=$((differing + 1))
		fi
	done
	((differing == 0)) || fail "$differing of ${#jobs[@]} jobs differ"
}

@test "a job that succeeds" {
	program 'gate; look; print STDERR "aside\n"'
	start as_script in_container
	open_gate
	all_end_alike JobState=COMPLETED ExitCode=0:0 DerivedExitCode=0:0 'stderr: aside' 'afterok: COMPLETED'
}

@test "a job that fails" {
	program 'gate; exit 3'
	start as_script as_step
	open_gate
	all_end_alike JobState=FAILED ExitCode=3:0 'afterok: CANCELLED'
}

@test "a job that a signal kills" {
	program 'gate; kill "KILL", $$'
	start as_script as_step
	open_gate
	all_end_alike JobState=FAILED
}

# Of these, 40 and 41 are real-time signals. Those are queued, so a second one cannot hide.
HANDLER='report 1, 2, 3, 10, 14, 15, 40, 41; gate; look'

@test "a script that handles signals" {
	program "$HANDLER"
	start as_script
	signal --batch 1:HUP 2:INT 15:TERM 40:NUM40
	signal --full 3:QUIT 10:USR1 14:ALRM 41:NUM41
	sessions_are_open
	open_gate
	all_end_alike JobState=COMPLETED DerivedExitCode=0:0
}

@test "a step that handles signals" {
	program "$HANDLER"
	start as_step
	signal '' 1:HUP 2:INT 3:QUIT 10:USR1 14:ALRM 40:NUM40
	sessions_are_open
	# This one also ends an attach step.
	signal '' 15:TERM
	open_gate
	all_end_alike JobState=COMPLETED DerivedExitCode=0:0
}

@test "a job that is cancelled" {
	program gate
	start as_script in_container
	as_alice scancel "${jobs[@]}"
	# Slurm signals a job's steps in turn, so the script's srun may or may not live to report these.
	PATIENCE=60 eventually all_have_ended
	sed -i -E '/^srun: (Job step aborted: |error: node1: task 0: Terminated$)/d' "$WORK"/*.err
	all_end_alike JobState=CANCELLED
}

@test "a cancelled script that Slurm has to kill" {
	program 'report 15; gate'
	start as_script
	as_alice scancel "${jobs[@]}"
	all_end_alike JobState=CANCELLED DerivedExitCode=0:0 'got TERM'
}

@test "a job that is suspended" {
	program 'report SIGTSTP, SIGCONT; gate; look'
	start as_script as_step
	control suspend ALL
	all_have_printed 'got TSTP'
	control resume ALL
	all_have_printed 'got CONT'
	sessions_are_open
	open_gate
	all_end_alike JobState=COMPLETED
}

@test "a job that is requeued" {
	program 'gate; look'
	start as_script
	control requeue ALL
	eventually all_are PENDING
	# Slurm would wait two minutes, and slurmd refuses a run in the second of the last one's end.
	control update JobId=ALL StartTime=now+2
	visit 1
	open_gate
	all_end_alike JobState=COMPLETED Restarts=1
}

@test "a job that fails when it meets its time limit" {
	program '$SIG{TERM} = sub { print "saving\n"; exit 3 }; gate'
	start as_script
	control update JobId=ALL TimeLimit=1
	control update JobId=ALL EndTime=now+1
	all_end_alike JobState=TIMEOUT saving
}

# A session's step takes a step id, so only the steps before it print theirs.
@test "a script of many short steps" {
	program 'system "srun", $0, "look";
		gate;
		for my $status (0, 0, 5, 0, 0, 0) {
			system "srun", @ARGV, "sh", "-c", "echo step; exit $status";
			print "srun: ", $? >> 8, "\n";
		}'
	start as_script
	open_gate
	all_end_alike JobState=COMPLETED DerivedExitCode=5:0 'srun: 5'
}

@test "an salloc of many short steps" {
	program gate
	start under_salloc
	open_gate
	all_end_alike JobState=COMPLETED DerivedExitCode=5:0 'srun: 5'
}
