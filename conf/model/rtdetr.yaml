family: rtdetr  # needs the extra of that name
channels: 1
paper: oem_hwnet
rate_factor: 0.1
