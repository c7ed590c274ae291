family: torchvision
name: retinanet
channels: 1
paper: oem_hwnet
rate_factor: 0.1
imagenet: false  # true downloads ImageNet weights for the backbone
