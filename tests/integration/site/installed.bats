#!/usr/bin/env bats
# The main job, from an installed devssh that is turned on as the admin's page says.

load ../helpers

@test "ssh JOB.CLUSTER lands in the container" {
	mkdir /etc/slurm/plugstack.conf.d
	ln -s "${DEVSSH_LIBEXEC%/libexec/devssh}/share/devssh/devssh.conf" /etc/slurm/plugstack.conf.d/
	echo "required $CONTAINER_PLUGIN" >/etc/slurm/plugstack.conf.d/pyxis.conf
	set_plugstack 'include /etc/slurm/plugstack.conf.d/*.conf'
	set_up_laptop

	start_job --job-name=train --container-image="$BUSYBOX"
	assert_prints busybox ssh_job train cat /etc/devssh-image
	assert_prints train ssh_job train squeue --noheader --format=%j
	laptop sh -c 'echo copied >file && scp -O file train.lab:/tmp/'
	assert_prints copied ssh_job train cat /tmp/file
}
