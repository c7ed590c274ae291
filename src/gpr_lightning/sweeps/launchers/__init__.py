"""Jobs that outlive the command that started them, on this machine or on Slurm, through submitit."""
