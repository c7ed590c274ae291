# Jobs side by side on this machine: one per GPU, or sharing the CPU cores.
kind: local
array_parallelism: null  # jobs at once; null: as many as the GPUs, or else the cores, allow
cpus_per_task: null  # threads per rank; null: an equal share of the cores
tasks_per_node: null  # ranks per job, the same as trainer.devices
gpus_per_node: null  # GPUs per job; null: one per rank if there are any; 0: none
timeout_min: null  # a job that runs longer fails
wait: true  # false: return once the jobs are started
