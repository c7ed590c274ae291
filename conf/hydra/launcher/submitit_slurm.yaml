# A Slurm array with an element per job, and one more job that builds the table. null: the cluster's default.
kind: slurm
name: gpr-lightning
nodes: 1
tasks_per_node: null  # ranks per node, the same as trainer.devices
gpus_per_node: null  # each gets a rank; null: none, or with trainer.accelerator=cuda one per rank
cpus_per_task: 4
mem_gb: null  # per node
mem_per_cpu: null
mem_per_gpu: null
timeout_min: 240
max_num_timeout: 10  # how often a job that runs out of time is requeued
signal_delay_s: 60  # how long before the time limit that happens
array_parallelism: 256
partition: null
report_partition: null  # for the job that builds the table, which takes no GPU; null: partition
account: null
qos: null
constraint: null
exclude: null
gres: null
comment: null
setup: []  # shell lines to run first, such as module loads
srun_args: []
additional_parameters: {}  # any other sbatch option, set as hydra.launcher.additional_parameters.NAME=VALUE
wait: true  # false: return once the jobs are queued
