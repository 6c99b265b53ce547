#!/bin/sh
# A mock of CUDA's numbering: prints the device files that are GPU 0, GPU 1 and so on, or "none".

# No driver is behind the files, so one that the cgroup allows gets as far as ENXIO.
can_open() {
	case $(LC_ALL=C cat "$1" 2>&1) in
	*'No such device'*) return 0 ;;
	*) return 1 ;;
	esac
}

set --
for file in /dev/nvidia[0-9]; do
	! can_open "$file" || set -- "$@" "${file#/dev/nvidia}"
done
gpus=$*
if [ "${CUDA_VISIBLE_DEVICES+set}" ]; then
	gpus=
	for number in $(echo "$CUDA_VISIBLE_DEVICES" | tr , ' '); do
		[ "$number" -lt $# ] || break
		gpus="${gpus:+$gpus }$(shift "$number" && echo "$1")"
	done
fi
echo "${gpus:-none}"
