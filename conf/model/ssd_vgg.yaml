family: torchvision
name: ssd_vgg
channels: 1
paper: sesm_yolo
rate_factor: 0.1
