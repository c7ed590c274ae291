family: gpr_net
channels: 1
mirror: true  # predict on the mirror image too, and average; false halves the work
