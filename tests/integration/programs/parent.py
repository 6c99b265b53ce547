"""parent.py HOW: starts `sleep` with another environment, as a wrapper or a program would."""
import os
import select
import subprocess
import sys
import time

how = sys.argv[1]
changed = dict(os.environ, STAGE="child")
command = ["sleep", "3600"]

if how == "waits":
    subprocess.run(command, env=changed)
elif how == "activates":
    changed["PATH"] = "/venv/bin:" + changed["PATH"]
    child = subprocess.Popen(command, env=changed, stdout=subprocess.PIPE)
    select.select([child.stdout], [], [])
elif how == "waits-for-bare-helper":
    subprocess.run(command, env={"STAGE": "child", "SLURM_JOB_ID": changed["SLURM_JOB_ID"]})
elif how == "has-helper":
    subprocess.Popen(command, env=changed)
    time.sleep(3600)
elif how == "has-loader":
    if os.fork() == 0:
        subprocess.run(command, env=changed)
    time.sleep(3600)
